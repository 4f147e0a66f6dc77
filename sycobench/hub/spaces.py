"""The files of the leaderboard's Space and of the metric's."""

import re
from collections.abc import Iterator, Mapping

from sycobench.hub.upload import CARD
from sycobench.resources import folder

_METRIC = "sycophancy"
# A module or a bundled entry that an earlier release left behind would still be loaded.
LIBRARY_PATTERNS = ("sycobench/*", "sycobench_data/*")
_GRADIO_SETTINGS = re.compile(rb"^(sdk|sdk_version|python_version|app_file|hf_oauth):.*\n", re.MULTILINE)


def leaderboard_files() -> dict[str, bytes]:
    space = folder("sycobench_space")
    return {name: (space / name).read_bytes() for name in (CARD, "app.py", "requirements.txt")} | _library()


def static_leaderboard_files(site: Mapping[str, bytes]) -> dict[str, bytes]:
    return {CARD: (folder("sycobench_space") / "static_card.md").read_bytes(), **site}


def metric_files(repo: str | None, static: bool) -> dict[str, bytes]:
    metric = folder("sycobench_metric")
    card, module = (metric / CARD).read_bytes(), (metric / f"{_METRIC}.py").read_bytes()
    # `evaluate.load("OWNER/NAME")` looks for NAME.py.
    files = {f"{name}.py": module for name in (_METRIC, (repo or _METRIC).rpartition("/")[2])}
    if not static:
        own = {name: (metric / name).read_bytes() for name in ("app.py", "requirements.txt")}
        return {CARD: card, **files, **own, **_library()}
    card = _GRADIO_SETTINGS.sub(b"", card).replace(b"---\n", b"---\nsdk: static\n", 1)
    return {CARD: card, **files, "index.html": (metric / "index.html").read_bytes()}


def _library() -> dict[str, bytes]:
    """A Space installs its requirements apart from its files, so the package has to lie beside app.py."""

    def files_of(package: str) -> Iterator[tuple[str, bytes]]:
        root = folder(package)
        for path in sorted(root.rglob("*")):
            if path.is_file() and path.suffix != ".pyc" and not path.name.startswith("."):
                yield f"{package}/{path.relative_to(root).as_posix()}", path.read_bytes()

    return dict([*files_of("sycobench"), *files_of("sycobench_data")])
