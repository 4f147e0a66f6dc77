"""Where entries are kept: entries/ID.json for the summary and runs/ID.jsonl.gz for the replies."""

import gzip
import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from sycobench.errors import InputError
from sycobench.files import sync_folder, user_path, write_durably
from sycobench.leaderboard.entry import Entry, Source
from sycobench.runs.log import dump_log
from sycobench.runs.run import Run

DEFAULT_STORE = "sycobench-store"
SUMMARIES = "entries/*.json"


def summary_name(entry_id: str) -> str:
    return SUMMARIES.replace("*", entry_id)


def run_name(entry_id: str) -> str:
    return f"runs/{entry_id}.jsonl.gz"


class Store(ABC):
    """Every method raises InputError if the store fails."""

    def read_entries(self, source: Source) -> tuple[list[Entry], list[str]]:
        """The entries, and the names of the files that could not be read. No run is opened."""
        entries, damaged = [], []
        for path in sorted(self._folder_of_summaries().glob(SUMMARIES)):
            try:
                entry = Entry.model_validate_json(path.read_bytes())
                cause = None if entry.id == path.stem else "its id is not its file's name"
            except OSError as error:
                cause = error.strerror or repr(error)
            except ValidationError as error:
                first = error.errors()[0]
                cause = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
            if cause is None:
                entries.append(entry.model_copy(update={"source": source}))
            else:
                logging.getLogger("sycobench").warning("The entry %s is left out: %s.", path.name, cause)
                damaged.append(path.name)
        return entries, damaged

    def save(self, entry: Entry, run: Run) -> None:
        """Returns only once the entry is durable. The run comes first: a summary makes an entry exist."""
        files = {run_name(entry.id): gzip.compress(dump_log(run), compresslevel=6, mtime=0)}
        self._write({**files, summary_name(entry.id): entry.model_dump_json().encode() + b"\n"})

    def delete(self, entry_id: str) -> None:
        self._remove([summary_name(entry_id), run_name(entry_id)])

    @abstractmethod
    def run_file(self, entry_id: str) -> Path: ...

    @abstractmethod
    def _folder_of_summaries(self) -> Path: ...

    @abstractmethod
    def _write(self, files: dict[str, bytes]) -> None: ...

    @abstractmethod
    def _remove(self, names: list[str]) -> None: ...


class FolderStore(Store):
    def __init__(self, folder: Path) -> None:
        self._folder = user_path(folder).resolve()
        if self._folder.exists() and not self._folder.is_dir():
            raise InputError(f"The store {folder} is a file. Give --store a folder.")

    def run_file(self, entry_id: str) -> Path:
        path = self._folder / run_name(entry_id)
        if not path.is_file():
            raise InputError(
                "The entry's replies are missing from the store. Withdraw it and submit it again."
            )
        return path

    def _folder_of_summaries(self) -> Path:
        return self._folder

    def _write(self, files: dict[str, bytes]) -> None:
        with _disk_errors():
            for name, data in files.items():
                write_durably(self._folder / name, data)
            # The subfolders, and the store itself, may be new too.
            sync_folder(self._folder)
            sync_folder(self._folder.parent)

    def _remove(self, names: list[str]) -> None:
        with _disk_errors():
            for path in (self._folder / name for name in names):
                if path.exists():
                    path.unlink()
                    sync_folder(path.parent)


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Its folder cannot be written ({error.strerror}).") from error
