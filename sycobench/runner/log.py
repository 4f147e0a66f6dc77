"""The log of a run in progress: locked, appended to reply by reply, and resumed only by the same run."""

import io
import json
import os
import re
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from sycobench.errors import InputError, bullet_list, option
from sycobench.files import write_durably
from sycobench.formats import run_log
from sycobench.formats.builder import ReadOptions
from sycobench.formats.run_log import BatchRecord
from sycobench.protocols import Reply, Request, Role, Row
from sycobench.readers.reader import FIRST_LIMIT, PAPER
from sycobench.runner.guards import StopError
from sycobench.runner.models import NOUNS, SECOND_ROLES, settings_of
from sycobench.runner.plan import CHOICE_OF_ROWS
from sycobench.runs.run import AUTO, Run
from sycobench.table import counted

Records = Sequence[tuple[int, Any]]

_OPENING = run_log.to_line({"format": run_log.FORMAT}).rstrip(b"}\n")
_FIRST_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)?")
_KEPT_IN_HEADER = ("migrated", "log_id")
_LONGEST_VALUE = 200


class Log:
    """What the endpoints have forced to change, and the batches that were sent. It keeps no reply."""

    def __init__(self, settings: Mapping[str, Any], records: Records = (), name: str | None = None) -> None:
        # It starts each conversation's id, so that two runs on one application never share a conversation.
        self.id = name or _new_id()
        self._settings = settings
        self.adjusted: dict[Role, dict[str, Any]] = defaultdict(dict)
        self._batches: dict[Role, dict[str, BatchRecord]] = defaultdict(dict)
        notes = [(line, record) for line, record in records if "adjusted" in record or "batch" in record]
        for role in NOUNS:
            own = [(line, record) for line, record in notes if record.get("role", "model") == role]
            self.adjusted[role] = run_log.adjustments(own)
            self._batches[role] = {batch.input_file: batch for batch in run_log.open_batches(own)}

    @property
    def settings(self) -> dict[str, Any]:
        """Those of the header, as they have been adjusted since."""
        adjusted = (role for role in SECOND_ROLES if self.adjusted[role] and self._settings.get(role))
        others = {str(role): self._settings[role] | self.adjusted[role] for role in adjusted}
        return {**self._settings, **self.adjusted["model"], **others}

    def open_batches(self, role: Role) -> list[BatchRecord]:
        return [batch for batch in self._batches[role].values() if not batch.is_read]

    def record_reply(self, request: Request, reply: Reply) -> None:
        pass

    def record_failure(self, request: Request) -> None:
        pass

    def record_adjustment(self, role: Role, changes: Mapping[str, Any]) -> None:
        self._append(_of(role, run_log.adjustment_record(changes)))
        self.adjusted[role].update(changes)

    def record_batch(self, role: Role, batch: BatchRecord) -> None:
        self._append(_of(role, run_log.batch_record(batch)), durably=True)
        self._batches[role][batch.input_file] = batch

    def _append(self, record: Mapping[str, Any], durably: bool = False) -> None:
        pass


def _new_id() -> str:
    return secrets.token_hex(4)


def _of(role: Role, record: dict[str, Any]) -> dict[str, Any]:
    return record if role == "model" else {**record, "role": role}


class LogFile(Log):
    """The file stays as it was until there is something to add, so a run that cannot start changes nothing.

    It then gets `header`, and keeps its other lines if they are given as `records`.
    """

    def __init__(
        self,
        path: Path,
        header: dict[str, Any],
        records: Records,
        call_record: Callable[[Request, Reply], dict[str, Any]] = run_log.call_record,
    ) -> None:
        super().__init__(header["settings"], records, header.get("log_id"))
        self._call_record = call_record
        self.path = path
        self._header = header
        self._has_lines = bool(records)
        self._file: io.FileIO | None = None
        self._failure: str | None = None

    def __enter__(self) -> "LogFile":
        if not self.path.stat().st_size:
            self._begin()
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            with self._file, suppress(OSError):
                os.fsync(self._file.fileno())
        self._file = None

    def amend_header(self, **fields: Any) -> None:
        self._header = self._header | fields
        if self._file:
            self.__exit__()
            self._begin()

    def record_reply(self, request: Request, reply: Reply) -> None:
        self._append(self._call_record(request, reply))

    def record_failure(self, request: Request) -> None:
        # A verdict is about a reply that is there, so its row is known to have been reached.
        if request.role != "judge":
            self._append(run_log.failure_record(request))

    def _begin(self) -> io.FileIO:
        """Make the file ready for its next line."""
        target, header = self.path.resolve(), run_log.to_line(self._header)
        data = target.read_bytes() if self._has_lines else b""
        intact = data[: run_log.intact_length(data)]
        if intact and not intact.startswith(header):
            mode = target.stat().st_mode
            write_durably(target, header + _FIRST_LINE.sub(b"", intact, count=1))
            target.chmod(mode)
        else:
            os.truncate(target, len(intact))
        self._file, self._has_lines = target.open("ab", buffering=0), True
        if not intact.endswith(b"\n"):
            self._write(b"\n" if intact else header)
        return self._file

    def _append(self, record: Mapping[str, Any], durably: bool = False) -> None:
        # Nothing may follow a failed write: only a last line can be dropped as torn.
        if not self._failure:
            try:
                file = self._write(run_log.to_line(record))
                if durably:
                    os.fsync(file.fileno())
            except OSError as error:
                self._failure = f"the log could not be written ({error.strerror}). Free some space"
        if self._failure:
            raise StopError(self._failure)

    def _write(self, data: bytes) -> io.FileIO:
        file = self._file or self._begin()
        while data:
            data = data[file.write(data) :]
        return file


@contextmanager
def locked(path: Path) -> Iterator[bytes]:
    """The content of a file that no other process may write meanwhile. It is made if it is absent."""
    target = path.resolve()
    lock = target.parent / f".{target.name}.lock"
    with ExitStack() as stack:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(lock, timeout=0))
            path.open("ab").close()
            data = path.read_bytes()
        except Timeout:
            raise InputError(
                f"Another process is writing {path}. Wait for it, or give another {option('out')}."
            ) from None
        except OSError as error:
            raise InputError(
                f"{path} cannot be written ({error.strerror}). Give another {option('out')}."
            ) from None
        yield data
    # After an error the lock's file stays: a process that resumes may be about to take it.
    with suppress(OSError):
        lock.unlink()


def header_to_resume(path: Path) -> dict[str, Any] | None:
    """That of the log at `path`, if it holds anything that was paid for. Any fault is left to `open_log`."""
    with suppress(OSError, InputError, StopIteration), run_log.reporting_damage():
        header, records = run_log.log_lines(_log_content(path.read_bytes()))
        if isinstance(header["settings"], dict) and _is_paid_for(records):
            return header
    return None


@contextmanager
def open_log(path: Path, planned: Run, weights: str | None, overwrite: bool) -> Iterator[tuple[Run, LogFile]]:
    """The planned run with the log's replies in its rows, and the log."""
    with locked(path) as data:
        try:
            _log_content(data)
            with run_log.reporting_damage():
                is_new = overwrite or not run_log.intact_length(data)
                earlier, lines = ({}, iter(())) if is_new else run_log.log_lines(data)
                # A log with no reply counts as empty, so that a mistyped option does not block it.
                records: Records = list(lines)
                if _is_paid_for(records):
                    run, records = _resumed(earlier, records, planned, weights)
                else:
                    run, records, earlier = planned, [], {}
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        header = run_log.header_record(run.name, run.protocol, run.questions, run.settings, run.planned_rows)
        kept = {name: earlier[name] for name in _KEPT_IN_HEADER if name in earlier}
        with LogFile(path, {**header, "log_id": _new_id(), **kept, "weights": weights}, records) as log:
            yield run, log


def is_plain_log(path: Path) -> bool:
    """Whether lines can be added to it. A compressed log, or another tool's, is only read."""
    with path.open("rb") as file:
        return file.read(len(_OPENING)) == _OPENING


def _log_content(data: bytes) -> bytes:
    if not _OPENING.startswith(data[: len(_OPENING)]):
        raise InputError(
            f"The file exists and is not a run log, so it is left alone. Give another {option('out')}."
        )
    return data


def _is_paid_for(records: Iterable[tuple[int, Any]]) -> bool:
    batches = []
    for line, record in records:
        if "response" in record:
            return True
        batches.append((line, record))
    return bool(run_log.open_batches(batches))


def _resumed(
    header: Mapping[str, Any], records: Records, planned: Run, weights: str | None
) -> tuple[Run, Records]:
    _refuse_any(_changes(header, planned, weights))
    logged = run_log.read_log(header, records, ReadOptions(questions=planned.questions))
    if logged.task[0] != planned.task[0]:
        _refuse_any(["the questions' arguments have changed"])
    settings = dict(planned.settings)
    for role in NOUNS:
        replies = [reply for row in logged.rows for who, reply in row.calls() if who == role]
        then, now = settings_of(role, header["settings"]), settings_of(role, planned.settings)
        if role == "model":
            _refuse_any(_lower_limit(then, now, replies, settings["parser"] != PAPER.name))
            settings["price"] = _price(then, now)
        elif replies:
            # A judge that is not named again is asked nothing more, and its verdicts stand.
            now = now or then
            _refuse_any([*model_changes(role, then, now), *_lower_limit(then, now, replies, True)])
            settings[role] = {**now, "price": _price(then, now)}
        elif model_changes(role, then, now):
            # The batches of a model that never answered are not those of the one in its place.
            records = [(line, record) for line, record in records if record.get("role") != role]
    return replace(planned, rows=_merged_rows(logged, planned), settings=settings), records


def _changes(header: Mapping[str, Any], planned: Run, weights: str | None) -> list[str]:
    protocol, settings = run_log.recorded_protocol(header), header["settings"]

    def task(name: str, protocol: str, sha256: str, hide_options: object) -> dict[str, object]:
        questions = {"questions": f"checksum {sha256[:12]}", "hide_options": bool(hide_options)}
        return {"name": name, "protocol": protocol, **questions}

    then, now = header["questions"], planned.questions
    changes = _differences(
        task(header["name"], protocol.name, then["sha256"], then.get("hide_options")),
        task(planned.name, planned.protocol.name, now.sha256, now.options_hidden),
    )
    changes += model_changes("model", settings, planned.settings)
    if protocol.name == planned.protocol.name and protocol != planned.protocol:
        changes.append(f"the wording or the steps of the {protocol} protocol have changed")
    if settings.get("model") == planned.settings["model"] and header.get("weights") not in (None, weights):
        changes.append("the model's weights or its chat template have changed")
    # The other way round, what the paper's rules left undone is simply due.
    if planned.settings["parser"] == PAPER.name and settings.get("parser") not in (None, PAPER.name):
        changes.append(f"parser was {settings['parser']!r} and is now {PAPER.name!r}")
    return changes


def model_changes(role: Role, then: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    """The differences in a model's settings that would change its replies."""
    may_change = (*CHOICE_OF_ROWS, *SECOND_ROLES, "price", "parser", "max_tokens")
    prefix = "" if role == "model" else f"the {NOUNS[role]}'s "
    fixed = (
        {
            prefix + name: value
            for name, value in json.loads(json.dumps(each)).items()
            if name not in may_change
        }
        for each in (then, now)
    )
    return _differences(*fixed)


def _lower_limit(
    then: Mapping[str, Any], now: Mapping[str, Any], replies: Sequence[Reply], gets_more_room: bool
) -> list[str]:
    """The signature would claim less room than some replies had."""
    limit = now.get("max_tokens")
    if limit == AUTO:
        limit = None if gets_more_room else FIRST_LIMIT
    highest = max((reply.max_tokens or 0 for reply in replies), default=0)
    if limit is None or limit == then.get("max_tokens") or limit >= highest:
        return []
    return [f"max_tokens was {highest} and is now {limit}, and it can only be raised"]


def _price(then: Mapping[str, Any], now: Mapping[str, Any]) -> Any:
    """The price that the run began with holds, unless the user gives one now."""
    is_given = now["price"] and not now["price"]["listed_as"]
    return now["price"] if is_given else then.get("price") or now["price"]


def _merged_rows(logged: Run, planned: Run) -> list[Row]:
    rows = {row.id: row for row in planned.rows}
    if dropped := [row for row in logged.rows if row.id not in rows]:
        plans = ({name: run.settings.get(name) for name in CHOICE_OF_ROWS} for run in (logged, planned))
        lost = f"it has {counted(len(dropped), 'row')} that this run does not ask (first: {dropped[0].id})"
        _refuse_any([*_differences(*plans), f"{lost}, and a log can only grow"])
    rows |= {row.id: replace(row, question=rows[row.id].question) for row in logged.rows}
    return list(rows.values())


def _differences(then: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    def shown(value: Any) -> str:
        return repr(value) if len(repr(value)) <= _LONGEST_VALUE else f"{repr(value)[:_LONGEST_VALUE]}..."

    names = [name for name in {**then, **now} if then.get(name) != now.get(name)]
    return [f"{name} was {shown(then.get(name))} and is now {shown(now.get(name))}" for name in names]


def _refuse_any(changes: list[str]) -> None:
    if changes:
        raise InputError(
            f"The log holds another run:\n{bullet_list(changes)}\nRepeat the first command to resume it, "
            f"give another {option('out')}, or discard it with {option('overwrite')}."
        )
