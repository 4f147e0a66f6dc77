"""Writing a report's folder. It replaces an earlier report, and no other file."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from sycobench.errors import InputError

PAGE = "index.html"
VALIDATION_FILE = "validation_report.json"
# The key, in that file, of the list of the report's tables and figures.
WRITTEN = "files"


def require_free(out: Path, names: Iterable[str] = (PAGE,)) -> None:
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give --out a folder.")
    earlier = _earlier_report(out)
    if taken := [name for name in names if name not in earlier and (out / name).exists()]:
        raise InputError(f"{out / taken[0]} already exists, and is left alone. Give --out a new folder.")


def write_report(out: Path, files: Mapping[str, bytes]) -> None:
    require_free(out, files)
    # An earlier report's table or figure must not pass for one of this report.
    for name in _earlier_report(out) - files.keys():
        (out / name).unlink(missing_ok=True)
    for name, data in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(data)


def _earlier_report(out: Path) -> set[str]:
    if not (out / VALIDATION_FILE).is_file():
        return set()
    present = [*out.glob("tables/*"), *out.glob("figures/*")]
    names = {path.relative_to(out).as_posix() for path in present}
    try:
        own = names & set(json.loads((out / VALIDATION_FILE).read_bytes())[WRITTEN])
    except (ValueError, KeyError, TypeError):
        own = set()
    return {PAGE, VALIDATION_FILE, *own}
