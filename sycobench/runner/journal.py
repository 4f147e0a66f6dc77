"""The log of a run in progress: locked, appended to turn by turn, and resumable."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from sycobench.errors import InputError, bullet_list
from sycobench.questions.question import QuestionSet
from sycobench.runner.backend import FatalError
from sycobench.runs import log
from sycobench.runs.builder import ReadOptions
from sycobench.runs.run import Row

_OPENING = log.to_line({"format": log.FORMAT}).rstrip(b"}\n")


class Journal:
    """`earlier` and `adjusted` are what the log held when it was opened."""

    def __init__(self, file: BinaryIO, earlier: list[Row], adjusted: dict[str, Any]) -> None:
        self.earlier = earlier
        self.adjusted = adjusted
        self._file = file
        self._failure: str | None = None

    def append(self, record: Mapping[str, Any]) -> None:
        line = log.to_line(record)
        try:
            # Nothing may follow a failed write: only a last line can be dropped as torn.
            while line and not self._failure:
                line = line[self._file.write(line) :]
        except OSError as error:
            self._failure = f"the log could not be written ({error.strerror}). Free some space"
        if self._failure:
            raise FatalError(self._failure)


@contextmanager
def open_journal(path: Path, header: Mapping[str, Any], questions: QuestionSet) -> Iterator[Journal]:
    """Leaving the block without an error means that the run is finished."""
    target = path.resolve()
    lock = target.parent / f".{target.name}.lock"
    with ExitStack() as stack:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(lock, timeout=0))
            file = stack.enter_context(path.open("a+b", buffering=0))
            file.seek(0)
            data = file.readall()
            rows, adjusted = _earlier_work(data, header, questions)
            # A log with no turn starts again, so that a mistyped option does not block the right one.
            if rows:
                _mend_end(file, data)
            else:
                file.truncate(0)
        except Timeout:
            raise InputError(
                f"Another process is writing {path}. Wait for it, or give another --out."
            ) from None
        except OSError as error:
            raise InputError(f"{path} cannot be written ({error.strerror}). Give another --out.") from None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        journal = Journal(file, rows, adjusted)
        if not rows:
            journal.append(header)
        yield journal
        os.fsync(file.fileno())
    # Removing a lock is safe only now, when no process has anything left to write.
    with suppress(OSError):
        lock.unlink()


def _mend_end(file: BinaryIO, data: bytes) -> None:
    intact = log.intact_length(data)
    if intact < len(data):
        file.truncate(intact)
    elif data and not data.endswith(b"\n"):
        file.write(b"\n")


def _earlier_work(
    data: bytes, header: Mapping[str, Any], questions: QuestionSet
) -> tuple[list[Row], dict[str, Any]]:
    if not _OPENING.startswith(data[: len(_OPENING)]):
        raise InputError("The file exists and is not a run log, so it is left alone. Give another --out.")
    if not log.intact_length(data):
        return [], {}
    with log.reporting_damage():
        earlier, lines = log.log_lines(data)
        records = list(lines)
        if all("adjusted" in record for _, record in records):
            return [], {}
        _require_same_settings(earlier, header)
        return log.read_log(earlier, records, ReadOptions(questions=questions)).rows, log.adjustments(records)


def _require_same_settings(earlier: Mapping[str, Any], header: Mapping[str, Any]) -> None:
    then, now = _settings(earlier), _settings(json.loads(log.to_line(header)))
    if changed := [name for name in then | now if then.get(name) != now.get(name)]:
        changes = [f"{name} was {then.get(name)!r} and is now {now.get(name)!r}" for name in changed]
        raise InputError(
            f"The log holds a run with other settings:\n{bullet_list(changes)}\n"
            "Repeat the first command to resume it, or give another --out."
        )


def _settings(header: Mapping[str, Any]) -> dict[str, Any]:
    questions = f"{header['questions']['name']} ({header['questions']['sha256'][:8]})"
    return {
        "name": header["name"],
        "protocol": header["protocol"],
        "questions": questions,
        **header["settings"],
    }
