"""A folder as the store."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sycobench.errors import InputError
from sycobench.files import sync_folder, user_path, write_durably
from sycobench.leaderboard.store import Store, summary_name

# Only names that a server gives, since the folder may hold other files too.
_SUBMITTED_RUN = re.compile(r"([0-9a-f]{16})\.jsonl\.gz")
_DRAFT = re.compile(r"\.[0-9a-f]{32}\.tmp")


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
