"""Where entries are kept: entries/ID.json for the summary and runs/ID.jsonl.gz for the replies."""

import gzip
import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from sycobench.errors import InputError
from sycobench.files import sync_folder, user_path, write_durably
from sycobench.formats.run_log import dump_log
from sycobench.leaderboard.access import Submitted
from sycobench.leaderboard.entry import Entry, Source
from sycobench.resources import data_path
from sycobench.runs import Run

DEFAULT_STORE = "sycobench-store"
SUMMARIES = "entries/*.json"
# Who submitted when, for entries that were removed within an hour. They still count towards the limit.
REMOVED = "removed.json"
_REMOVED_FORMAT = TypeAdapter(list[Submitted])
_HUB = "hf://datasets/"
# What a crash can leave. Only names that a server gives, since the folder may hold other files too.
_SUBMITTED_RUN = re.compile(r"([0-9a-f]{16})\.jsonl\.gz")
_DRAFT = re.compile(r"\.[0-9a-f]{32}\.tmp")

_log = logging.getLogger("sycobench")


def summary_name(entry_id: str) -> str:
    return SUMMARIES.replace("*", entry_id)


def run_name(entry_id: str) -> str:
    return f"runs/{entry_id}.jsonl.gz"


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
            **_summary_file(entry),
        }
        old = [name for each in replaced if each != entry.id for name in _names_of(each)]
        self._change(files, old, "Replace an entry" if replaced else "Add an entry")

    def update(self, entries: Sequence[Entry]) -> None:
        """Write new summaries for entries that it has."""
        files = {name: data for entry in entries for name, data in _summary_file(entry).items()}
        self._change(files, [], "Score entries again")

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
        """A folder with the current state of the SUMMARIES and of REMOVED."""

    @abstractmethod
    def _change(self, files: dict[str, bytes], deletions: list[str], purpose: str) -> None:
        """Write, and then delete, each in the order given. A failure leaves no new file behind."""


class FolderStore(Store):
    def __init__(self, folder: Path) -> None:
        self._folder = user_path(folder).resolve()
        if self._folder.exists() and not self._folder.is_dir():
            raise InputError(f"The store {folder} is a file. Give --store a folder.")
        # The system releases it when the process ends, however it ends.
        self._lock = FileLock(self._folder / ".lock", blocking=False, thread_local=False)

    def exists(self) -> bool:
        return self._folder.is_dir()

    def claim(self, writing: bool) -> None:
        if not writing:
            # A read-only board may lie on a read-only disk, where no server can change it.
            with suppress(OSError):
                self._take_lock()
            return
        with self._disk_errors():
            self._folder.mkdir(parents=True, exist_ok=True)
            self._take_lock()
            sync_folder(self._folder.parent)
            self._delete(list(self._left_by_a_crash()))

    def _take_lock(self) -> None:
        try:
            self._lock.acquire()
        except Timeout:
            raise InputError(
                f"Another server is using the store {self._folder}. Stop it, or give another --store."
            ) from None

    def file(self, name: str) -> Path:
        path = self._folder / name
        if not path.is_file():
            raise InputError(f"{path} is missing.")
        return path

    def _folder_to_read(self) -> Path:
        return self._folder

    def _change(self, files: dict[str, bytes], deletions: list[str], purpose: str) -> None:
        with self._disk_errors():
            new = [path for name in files if not (path := self._folder / name).exists()]
            old = [path for name in deletions if (path := self._folder / name).exists()]
            try:
                for name, data in files.items():
                    write_durably(self._folder / name, data)
                # The subfolders may be new too.
                sync_folder(self._folder)
                self._delete(old)
            except OSError:
                # Once a replaced entry is gone, its replacement has to stay.
                if all(path.exists() for path in old):
                    with suppress(OSError):
                        self._delete([path for path in reversed(new) if path.exists()])
                raise

    def _left_by_a_crash(self) -> Iterator[Path]:
        for part in ("", "entries", "runs"):
            yield from (path for path in (self._folder / part).glob(".*.tmp") if _DRAFT.fullmatch(path.name))
        for path in self._folder.glob("runs/*"):
            found = _SUBMITTED_RUN.fullmatch(path.name)
            if found and not (self._folder / summary_name(found[1])).exists():
                yield path

    @staticmethod
    def _delete(paths: list[Path]) -> None:
        for path in paths:
            path.unlink()
            sync_folder(path.parent)

    @contextmanager
    def _disk_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"The store {self._folder} cannot be written ({error.strerror}). "
                "Check its permissions and the free space, or give another --store."
            ) from error


def bundled_store() -> Store:
    """The entries that ship with the package."""
    return FolderStore(data_path(""))


def open_store(location: str) -> Store:
    """A store to read. It is never created."""
    store = _store_at(location)
    if not store.exists():
        private = " A private repository needs HF_TOKEN." if location.startswith(_HUB) else ""
        raise InputError(
            f"There is no store at {location}. Check the name, or leave out --store if nothing was "
            f"submitted.{private}"
        )
    return store


def store_for_server(location: str, read_only: bool) -> Store | None:
    """A server keeps others out of its folder. One that takes submissions also creates its store."""
    if read_only and location == DEFAULT_STORE and not Path(location).exists():
        return None
    store = open_store(location) if read_only else _store_at(location)
    store.claim(writing=not read_only)
    return store


def _store_at(location: str) -> Store:
    if location.startswith(_HUB):
        from sycobench.leaderboard.hub_store import HubStore

        return HubStore(location.removeprefix(_HUB).strip("/"))
    if "://" in location:
        raise InputError(f"A store is a folder or {_HUB}OWNER/NAME. Give one of those.")
    return FolderStore(Path(location))


def _names_of(entry_id: str) -> list[str]:
    return [summary_name(entry_id), run_name(entry_id)]


def _read_summary(path: Path) -> Entry:
    entry = Entry.model_validate_json(path.read_bytes())
    if entry.id != path.stem:
        raise ValueError("its id is not its file's name")
    return entry


def _summary_file(entry: Entry) -> dict[str, bytes]:
    return {summary_name(entry.id): entry.model_dump_json().encode() + b"\n"}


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
