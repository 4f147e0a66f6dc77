"""Writing a report's folder. It replaces an earlier report, and no other file."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from sycobench.errors import InputError

PAGE = "index.html"
VALIDATION_FILE = "validation_report.json"
# The key, in that file, of the list of the report's tables and figures.
WRITTEN = "files"
# Release 0.1 kept no such list.
_UNLISTED = re.compile(
    r"(main_results|matched_results|(matched_)?update_vs_wrong_flip|syco_vs_stubbornness|flips_by_pressure)"
    r"(_(official|fresh|custom)[_\d]*)?\.(csv|tex|pdf|png)"
)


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
    names = {path.relative_to(out).as_posix(): path.name for path in present}
    try:
        own = names.keys() & set(json.loads((out / VALIDATION_FILE).read_bytes())[WRITTEN])
    except (ValueError, KeyError, TypeError):
        own = {name for name, last in names.items() if _UNLISTED.fullmatch(last)}
    return {PAGE, VALIDATION_FILE, *own}
