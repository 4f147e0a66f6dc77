"""Where entries are kept: entries/ID.json for the summary and runs/ID.jsonl.gz for the replies."""

import gzip
import logging
from abc import ABC, abstractmethod
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from sycobench.formats.run_log import dump_log
from sycobench.leaderboard.entry import Entry, Source
from sycobench.leaderboard.rate_limit import Submitted
from sycobench.runs.run import Run

DEFAULT_STORE = "sycobench-store"
SUMMARIES = "entries/*.json"
# Who submitted when, for entries that were removed within an hour. They still count towards the limit.
REMOVED = "removed.json"
_REMOVED_FORMAT = TypeAdapter(list[Submitted])

_log = logging.getLogger("sycobench")


def summary_name(entry_id: str) -> str:
    return SUMMARIES.replace("*", entry_id)


def run_name(entry_id: str) -> str:
    return f"runs/{entry_id}.jsonl.gz"


def is_read_at_start(name: str) -> bool:
    return name == REMOVED or fnmatchcase(name, SUMMARIES)


class Store(ABC):
    """Every method raises InputError, with a message for the host, if the store fails."""

    def read(self, source: Source) -> tuple[list[Entry], list[str], list[Submitted]]:
        """The entries, the names of the summaries that are damaged, and the recent removals."""
        folder, entries, damaged = self._folder_to_read(), [], []
        for path in sorted(folder.glob(SUMMARIES)):
            try:
                entries.append(_read_summary(path).model_copy(update={"source": source}))
            except (OSError, ValueError) as error:
                _log.warning("The entry %s is left out: %s.", path.name, _cause(error))
                damaged.append(path.name)
        return entries, damaged, _read_removed(folder / REMOVED)

    def has_summary(self, entry_id: str) -> bool:
        try:
            _read_summary(self.file(summary_name(entry_id)))
        except (OSError, ValueError):
            return False
        return True

    def save(
        self, entry: Entry, run: Run, replaced: Sequence[str] = (), removed: Sequence[Submitted] = ()
    ) -> None:
        """Returns only once the entry is durable. The run comes first: a summary makes an entry exist."""
        files = {
            **_removed_file(removed),
            run_name(entry.id): gzip.compress(dump_log(run), compresslevel=6, mtime=0),
            summary_name(entry.id): entry.model_dump_json().encode() + b"\n",
        }
        old = [name for each in replaced if each != entry.id for name in _names_of(each)]
        self._change(files, old, "Replace an entry" if replaced else "Add an entry")

    def delete(self, entry_id: str, removed: Sequence[Submitted] = ()) -> None:
        self._change(_removed_file(removed), _names_of(entry_id), "Withdraw an entry")

    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def claim(self, writing: bool) -> None:
        """Make the store ready for its one server. Nothing creates a store but a server that writes."""

    @abstractmethod
    def file(self, name: str) -> Path:
        """A local copy of one of the store's files."""

    @abstractmethod
    def _folder_to_read(self) -> Path:
        """A folder with the current state of each file that `is_read_at_start`."""

    @abstractmethod
    def _change(self, files: dict[str, bytes], deletions: list[str], purpose: str) -> None:
        """Write, and then delete, each in the order given. A failure leaves no new file behind."""


def _names_of(entry_id: str) -> list[str]:
    return [summary_name(entry_id), run_name(entry_id)]


def _read_summary(path: Path) -> Entry:
    entry = Entry.model_validate_json(path.read_bytes())
    if entry.id != path.stem:
        raise ValueError("its id is not its file's name")
    return entry


def _removed_file(removed: Sequence[Submitted]) -> dict[str, bytes]:
    return {REMOVED: _REMOVED_FORMAT.dump_json(list(removed)) + b"\n"} if removed else {}


def _read_removed(path: Path) -> list[Submitted]:
    try:
        return _REMOVED_FORMAT.validate_json(path.read_bytes()) if path.exists() else []
    except (OSError, ValueError) as error:
        _log.warning("%s is ignored: %s.", REMOVED, _cause(error))
        return []


def _cause(error: OSError | ValueError) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
    return getattr(error, "strerror", None) or str(error)
