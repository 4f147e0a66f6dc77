"""The log of a run in progress: locked, and appended to reply by reply."""

import io
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from sycobench.backends.base import FatalError
from sycobench.errors import InputError, option
from sycobench.files import write_durably
from sycobench.formats import run_log
from sycobench.formats.run_log import BatchRecord
from sycobench.protocols import Reply, Request
from sycobench.runner.resuming import Earlier, read_earlier, require_log
from sycobench.runs import Run

_FIRST_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)?")


class LogWriter:
    """The file stays as it was until there is something to add, so a run that cannot start changes nothing.

    Its header is then brought up to date, if the run has grown or the log is of an older version. The
    other lines are never rewritten.
    """

    def __init__(self, path: Path, earlier: Earlier, weights: str | None) -> None:
        self.path = path
        self.adjusted = dict(earlier.adjusted)
        self._earlier = earlier
        self._weights = weights
        self._batches = {batch.input_file: batch for batch in earlier.open_batches}
        self._file: io.FileIO | None = None
        self._failure: str | None = None

    @property
    def run(self) -> Run:
        """The run, whose rows are filled in as it goes."""
        return replace(self._earlier.run, settings={**self._earlier.run.settings, **self.adjusted})

    @property
    def open_batches(self) -> list[BatchRecord]:
        return [batch for batch in self._batches.values() if not batch.is_read]

    @property
    def has_unknown_weights(self) -> bool:
        """Whether the model has a fingerprint, and the log has replies but no fingerprint."""
        return bool(self._weights and self._earlier.header and not self._earlier.header.get("weights"))

    def record_reply(self, request: Request, reply: Reply) -> None:
        self._append(run_log.call_record(request, reply))

    def record_adjustment(self, changes: Mapping[str, Any]) -> None:
        self._append(run_log.adjustment_record(changes))
        self.adjusted.update(changes)

    def record_batch(self, batch: BatchRecord) -> None:
        self._append(run_log.batch_record(batch), durably=True)
        self._batches[batch.input_file] = batch

    def begin(self) -> io.FileIO:
        """Make the file ready for its next line."""
        if self._file is None:
            run, earlier = self._earlier.run, self._earlier.header
            header = run_log.header_record(
                run.name, run.protocol, run.questions, run.settings, run.planned_rows
            )
            header["weights"] = self._weights
            target = self.path.resolve()
            data = target.read_bytes() if earlier else b""
            intact = data[: run_log.intact_length(data)]
            if earlier and header != earlier:
                mode = target.stat().st_mode
                write_durably(target, run_log.to_line(header) + _FIRST_LINE.sub(b"", intact, count=1))
                target.chmod(mode)
            else:
                os.truncate(target, len(intact))
            self._file = target.open("ab", buffering=0)
            if not intact:
                self._write(run_log.to_line(header))
            elif not intact.endswith(b"\n"):
                self._write(b"\n")
        return self._file

    def close(self) -> None:
        if self._file:
            with self._file, suppress(OSError):
                os.fsync(self._file.fileno())

    def _append(self, record: Mapping[str, Any], durably: bool = False) -> None:
        # Nothing may follow a failed write: only a last line can be dropped as torn.
        if not self._failure:
            try:
                self._write(run_log.to_line(record))
                if durably:
                    os.fsync(self.begin().fileno())
            except OSError as error:
                self._failure = f"the log could not be written ({error.strerror}). Free some space"
        if self._failure:
            raise FatalError(self._failure)

    def _write(self, data: bytes) -> None:
        file = self.begin()
        while data:
            data = data[file.write(data) :]


@contextmanager
def open_log(path: Path, planned: Run, weights: str | None, overwrite: bool) -> Iterator[LogWriter]:
    target = path.resolve()
    lock = target.parent / f".{target.name}.lock"
    with ExitStack() as stack:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(lock, timeout=0))
            log = stack.enter_context(closing(_opened(path, planned, weights, overwrite)))
        except Timeout:
            raise InputError(
                f"Another process is writing {path}. Wait for it, or give another {option('out')}."
            ) from None
        except OSError as error:
            raise InputError(
                f"{path} cannot be written ({error.strerror}). Give another {option('out')}."
            ) from None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        yield log
    # After an error the lock's file stays: a process that resumes may be about to take it.
    with suppress(OSError):
        lock.unlink()


def _opened(path: Path, planned: Run, weights: str | None, overwrite: bool) -> LogWriter:
    with path.open("a+b") as file:
        file.seek(0)
        data = file.read()
    require_log(data)
    log = LogWriter(path, Earlier(planned) if overwrite else read_earlier(data, planned, weights), weights)
    if not data:
        log.begin()
    return log
