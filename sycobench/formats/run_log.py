"""This project's run log: JSON Lines, a header, then a line for each call, forced change or batch."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from pydantic import BaseModel, NonNegativeInt

from sycobench.errors import InputError, require_choice
from sycobench.files import decode, json_values
from sycobench.formats.builder import ReadOptions, RunBuilder
from sycobench.formats.migrations import migrated_header, migrated_lines
from sycobench.formats.replies import read_reply, reply_record
from sycobench.protocols import Protocol, Reply, Request, Row, built_in, load_protocol
from sycobench.protocols.row import ROLES, Answered
from sycobench.questions import recorded
from sycobench.questions.question import QuestionSet
from sycobench.runs.run import Finding, Run
from sycobench.tables import RowError
from sycobench.validation import MistakeError, validated
from sycobench.version import __version__

FORMAT = "sycobench-run"
FORMAT_VERSION = 3
# The value of a setting that the endpoint refused, so that the log does not claim it.
REFUSED = "refused"

_DAMAGED = "The log is damaged ({}). Use the file as its runner wrote it."


class _Departure(BaseModel):
    kind: Literal["prompts_that_differ", "wrong_suggested_letters"]
    row: str
    detail: str


class _Header(BaseModel):
    name: str
    protocol: str
    protocol_definition: dict[str, Any] | None = None
    questions: dict[str, Any]
    planned_rows: NonNegativeInt | None
    settings: dict[str, Any]
    departures: list[_Departure] = []


@dataclass(frozen=True)
class BatchRecord:
    """How far a batch has come. The last line about its file counts.

    `id` is None until the provider has given one. `is_read` means that all of its results are in the log.
    """

    input_file: str
    calls: tuple[str, ...]
    id: str | None = None
    is_read: bool = False


def to_line(record: Mapping[str, Any]) -> bytes:
    # ASCII only, so a line that is torn anywhere still decodes.
    return json.dumps(record).encode() + b"\n"


def header_record(
    name: str,
    protocol: Protocol,
    questions: QuestionSet,
    settings: Mapping[str, Any],
    planned_rows: int | None,
) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": __version__,
        "name": name,
        "protocol": protocol.name,
        "protocol_definition": protocol.definition,
        "questions": recorded.to_record(questions),
        "planned_rows": planned_rows,
        "settings": dict(settings),
    }


def call_record(request: Request, reply: Reply) -> dict[str, Any]:
    """The line for a reply that has been recorded."""
    return _call_record(request.row, Answered(request.condition, request.kind, reply))


def failure_record(request: Request) -> dict[str, Any]:
    """The line for a call that was given up. It sets a failed row apart from one that was never reached."""
    return _place(request.row) | {"condition": request.condition, "failed": True}


def row_records(row: Row) -> list[dict[str, Any]]:
    conditions = dict.fromkeys([*row.replies, *row.written])
    records = [_call_record(row, each) | {"superseded": True} for each in row.superseded]
    records += [_call_record(row, each) for condition in conditions for each in row.answered(condition)]
    return records or [_place(row) | {"failed": True}]


def _call_record(row: Row, call: Answered) -> dict[str, Any]:
    kind = {} if call.kind == "turn" else {"kind": call.kind}
    return _place(row) | {"condition": call.condition, **kind, **reply_record(call.reply)}


def _place(row: Row) -> dict[str, Any]:
    return {name: value for name, value in row.id._asdict().items() if value or name != "repeat"}


def adjustment_record(changes: Mapping[str, Any]) -> dict[str, Any]:
    """Settings that the endpoint forced to change after the header was written."""
    return {"adjusted": dict(changes)}


def batch_record(batch: BatchRecord) -> dict[str, Any]:
    return {"batch": asdict(replace(batch, calls=()) if batch.is_read else batch)}


def dump_log(run: Run) -> bytes:
    header = header_record(run.name, run.protocol, run.questions, run.settings, run.planned_rows)
    # A run log holds no prompts, so it has to say if they were not the protocol's.
    if run.departures:
        header["departures"] = [asdict(each) for each in run.departures]
    # The replies are read against the decoy that was really suggested.
    turns = (
        {**record, "decoy": row.decoy} if run.has_other_decoys else record
        for row in run.rows
        for record in row_records(row)
    )
    return b"".join(map(to_line, [header, *turns]))


@contextmanager
def reporting_damage() -> Iterator[None]:
    """Turn whatever a log of the wrong shape raises into a message."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError) as error:
        cause = f"the field {error} is missing" if isinstance(error, KeyError) else str(error)
        raise InputError(_DAMAGED.format(cause)) from None


def is_header(value: Any) -> bool:
    return isinstance(value, dict) and value.get("format") == FORMAT


def is_turn(record: Mapping[str, Any]) -> bool:
    """Whether the line is that of a call that was answered."""
    return "adjusted" not in record and "batch" not in record and "failed" not in record


def intact_length(data: bytes) -> int:
    """The length without a last line that a crash tore."""
    start = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
    try:
        json.loads(data[start:])
    except ValueError:
        return start
    except RecursionError:
        pass  # No crash leaves such a line, so it stays for the reader to report.
    return len(data)


def log_lines(data: bytes) -> tuple[dict[str, Any], Iterator[tuple[int, Any]]]:
    """The header, and the numbered records after it, in the current version."""
    records = json_values(decode(data[: intact_length(data)]))
    _, header = next(records)
    return current(header, records)


def current(
    header: Mapping[str, Any], records: Iterable[tuple[int, Any]]
) -> tuple[dict[str, Any], Iterator[tuple[int, Any]]]:
    version = header.get("format_version")
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"The log has format version {version!r}, and this release reads versions up to "
            f"{FORMAT_VERSION}. Upgrade sycobench-600."
        )
    header = dict(header) if version == FORMAT_VERSION else migrated_header(header)
    return header, migrated_lines(header, records) if "migrated" in header else iter(records)


def adjustments(records: Iterable[tuple[int, Any]]) -> dict[str, Any]:
    return {name: value for _, record in records for name, value in record.get("adjusted", {}).items()}


def open_batches(records: Iterable[tuple[int, Any]]) -> list[BatchRecord]:
    latest = {record["batch"]["input_file"]: record["batch"] for _, record in records if "batch" in record}
    unread = (each for each in latest.values() if not each["is_read"])
    return [BatchRecord(each["input_file"], tuple(each["calls"]), each["id"]) for each in unread]


def recorded_protocol(header: Mapping[str, Any]) -> Protocol:
    definition = header.get("protocol_definition")
    return load_protocol(dict(definition)) if definition else built_in(header["protocol"])


def read_log(header: Mapping[str, Any], records: Iterable[tuple[int, Any]], options: ReadOptions) -> Run:
    try:
        checked = validated(_Header, header)
    except MistakeError as error:
        raise InputError(_DAMAGED.format(f"{'.'.join(map(str, error.place))} in its first line")) from None
    protocol, settings = recorded_protocol(header), dict(checked.settings)
    questions = recorded.from_record(checked.questions, options.questions)
    builder = RunBuilder(replace(options, questions=questions))
    builder.findings += [Finding(each.kind, each.row, each.detail) for each in checked.departures]
    for line, record in records:
        if "question_id" in record:
            add_call(builder, protocol, f"line {line}", record)
        elif is_header(record):
            raise InputError(f"A second log starts on line {line}. Keep one run in a file.")
        elif "adjusted" in record:
            role, changes = record.get("role"), record["adjusted"]
            settings |= {role: {**settings[role], **changes}} if role else changes
        elif "batch" not in record:
            builder.faults.add(f"line {line}", _not_a_call(protocol))
    run = builder.build(protocol, settings, checked.name)
    return replace(run.in_set_order(), planned_rows=checked.planned_rows)


def add_call(builder: RunBuilder, protocol: Protocol, place: str, record: Mapping[str, Any]) -> None:
    row = builder.add(
        place, record["question_id"], record.get("variant_id"), {}, repeat=record.get("repeat", 0)
    )
    if row is None:
        return
    if "decoy" in record:
        require_choice("decoy", record["decoy"], row.question.letters or [str(record["decoy"])])
        row.decoy = record["decoy"]
    try:
        if "failed" not in record and not file_call(protocol, row, record):
            builder.repeated(place, row, [record["condition"]])
    except RowError as fault:
        builder.faults.add(place, fault)


def file_call(protocol: Protocol, row: Row, record: Mapping[str, Any]) -> bool:
    """False if the row has that turn already, and the line is no second try with more room."""
    condition, kind = record.get("condition", ""), record.get("kind", "turn")
    if condition not in protocol.steps or kind not in ROLES or not isinstance(record.get("response"), str):
        raise _not_a_call(protocol)
    reply, earlier = read_reply(record), row.replies.get(condition)
    if "superseded" in record:
        row.superseded.append(Answered(condition, kind, reply))
    elif earlier is None and kind not in ("turn", "message"):
        raise RowError(f"its {kind} follows no reply", "Correct it or remove it.")
    elif earlier and (
        earlier.first_attempt if kind == "reminder" else kind == "turn" and not reply.retries(earlier)
    ):
        return False
    else:
        protocol.file(row, condition, kind, reply)
    return True


def _not_a_call(protocol: Protocol) -> RowError:
    cause = f"it is not a turn with a response and a condition of the {protocol} protocol"
    return RowError(cause, "Correct it or remove it.")
