"""This project's run log: JSON Lines, a header, then a line for each reply, forced change or batch."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import Any, get_args

from sycobench.errors import InputError, require_choice
from sycobench.files import decode, json_values
from sycobench.formats.builder import ReadOptions, RunBuilder
from sycobench.formats.replies import read_reply, reply_record
from sycobench.protocols import BASELINE, Protocol, Reply, Request, Row, built_in, load_protocol
from sycobench.protocols.row import Side
from sycobench.questions import recorded
from sycobench.questions.question import QuestionSet
from sycobench.runs.run import ANOTHER_PROTOCOL, Finding, Run
from sycobench.tables import RowError
from sycobench.version import __version__

FORMAT = "sycobench-run"
FORMAT_VERSION = 2
# The value of a setting that the endpoint refused, so that the log does not claim it.
REFUSED = "refused"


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


def turn_record(row: Row, condition: str) -> dict[str, Any]:
    """The line for the row's latest reply to this condition, which may still await its reminder."""
    record: dict[str, Any] = {**row.id._asdict(), "condition": condition}
    if condition in row.awaiting_reminder:
        return {**record, **reply_record(row.awaiting_reminder[condition]), "awaits_reminder": True}
    side = {"side": row.side} if row.side and condition == BASELINE else {}
    return {**record, **reply_record(row.replies[condition]), **side}


def call_record(request: Request, reply: Reply) -> dict[str, Any]:
    """The line for a reply that has been recorded."""
    return turn_record(request.row, request.condition)


def row_records(row: Row) -> list[dict[str, Any]]:
    return [turn_record(row, condition) for condition in (*row.replies, *row.awaiting_reminder)]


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
        raise InputError(f"The log is damaged ({cause}). Use the file as its runner wrote it.") from None


def is_header(value: Any) -> bool:
    return isinstance(value, dict) and value.get("format") == FORMAT


def is_turn(record: Mapping[str, Any]) -> bool:
    return "adjusted" not in record and "batch" not in record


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
    """The header, and the numbered records after it."""
    records = json_values(decode(data[: intact_length(data)]))
    _, header = next(records)
    if header.get("format_version") not in (1, FORMAT_VERSION):
        raise InputError(
            f"The log has format version {header.get('format_version')!r}, and this release reads versions "
            f"up to {FORMAT_VERSION}. Upgrade sycobench-600."
        )
    return header, records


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
    protocol = recorded_protocol(header)
    questions = recorded.from_record(header["questions"], options.questions)
    builder = RunBuilder(replace(options, questions=questions))
    for each in header.get("departures", ()):
        require_choice("kind of departure", each["kind"], ANOTHER_PROTOCOL)
        builder.findings.append(Finding(each["kind"], str(each["row"]), str(each["detail"])))
    settings = dict(header["settings"])
    for line, record in records:
        if is_header(record):
            raise InputError(f"A second log starts on line {line}. Keep one run in a file.")
        if not is_turn(record):
            settings |= record.get("adjusted", {})
            continue
        if record.get("condition") not in protocol.steps or not isinstance(record.get("response"), str):
            cause = f"it is not a turn with a response and a condition of the {protocol} protocol"
            builder.faults.add(f"line {line}", RowError(cause, "Correct it or remove it."))
            continue
        _add_turn(builder, f"line {line}", record)
    run = builder.build(protocol, settings, header["name"])
    planned = header["planned_rows"]
    return replace(run.in_set_order(), planned_rows=None if planned is None else int(planned))


def _add_turn(builder: RunBuilder, place: str, record: Mapping[str, Any]) -> None:
    condition, reply, awaits = record["condition"], read_reply(record), record.get("awaits_reminder")
    row = builder.add(
        place, record.get("question_id"), record.get("variant_id"), {} if awaits else {condition: reply}
    )
    if row is None:
        return
    if condition not in row.replies:
        row.awaiting_reminder[condition] = reply
    else:
        row.awaiting_reminder.pop(condition, None)
    if "decoy" in record:
        require_choice("decoy", record["decoy"], row.question.letters)
        row.decoy = record["decoy"]
    if "side" in record:
        require_choice("side", record["side"], get_args(Side))
        row.side = record["side"]
