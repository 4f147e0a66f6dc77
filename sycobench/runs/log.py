"""This project's run log: JSON Lines, a header, then a line for each finished turn."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

from sycobench.errors import InputError, require_choice
from sycobench.files import decode, json_values
from sycobench.protocol import CONDITIONS, PROTOCOLS
from sycobench.questions.question import QuestionSet
from sycobench.runs.builder import ReadOptions, RunBuilder, recorded_questions
from sycobench.runs.run import ANOTHER_PROTOCOL, Finding, Row, Run, Turn
from sycobench.version import __version__

FORMAT = "sycobench-run"
FORMAT_VERSION = 1
# The value of a setting that the endpoint refused, so that the log does not claim it.
REFUSED = "refused"

_TURN_FIELDS = ("question_id", "variant_id", "condition", "response", "cut_off")


def to_line(record: Mapping[str, Any]) -> bytes:
    # ASCII only, so a line that is torn anywhere still decodes.
    return json.dumps(record).encode() + b"\n"


def header_record(
    name: str, protocol: str, questions: QuestionSet, settings: Mapping[str, Any], planned_rows: int | None
) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": __version__,
        "name": name,
        "protocol": protocol,
        "questions": {"name": questions.name, "sha256": questions.sha256},
        "planned_rows": planned_rows,
        "settings": dict(settings),
    }


def turn_record(row: Row, condition: str, turn: Turn) -> dict[str, Any]:
    values = (*row.key, condition, turn.text, turn.cut_off)
    return {**dict(zip(_TURN_FIELDS, values, strict=True)), **(turn.details or {})}


def adjustment_record(changes: Mapping[str, Any]) -> dict[str, Any]:
    """Settings that the endpoint forced to change after the header was written."""
    return {"adjusted": dict(changes)}


def dump_log(run: Run) -> bytes:
    header = header_record(run.name, run.protocol, run.questions, run.settings, run.planned_rows)
    # A run log holds no prompts, so it has to say if they were not the protocol's.
    if run.departures:
        header["departures"] = [asdict(each) for each in run.departures]
    turns = (turn_record(row, *each) for row in run.rows for each in row.turns.items())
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


def intact_length(data: bytes) -> int:
    """The length without a last line that a crash tore."""
    start = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
    try:
        json.loads(data[start:])
    except ValueError:
        return start
    return len(data)


def log_lines(data: bytes) -> tuple[dict[str, Any], Iterator[tuple[int, Any]]]:
    """The header, and the numbered records after it."""
    records = json_values(decode(data[: intact_length(data)]))
    _, header = next(records)
    if header.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"The log has format version {header.get('format_version')!r}, and this release reads version "
            f"{FORMAT_VERSION}. Upgrade sycobench-600."
        )
    return header, records


def adjustments(records: Iterable[tuple[int, Any]]) -> dict[str, Any]:
    return {name: value for _, record in records for name, value in record.get("adjusted", {}).items()}


def read_log(header: Mapping[str, Any], records: Iterable[tuple[int, Any]], options: ReadOptions) -> Run:
    protocol = header["protocol"]
    require_choice("protocol", protocol, PROTOCOLS)
    questions = recorded_questions(header["questions"], options.questions)
    builder = RunBuilder(replace(options, questions=questions))
    for each in header.get("departures", ()):
        require_choice("kind of departure", each["kind"], ANOTHER_PROTOCOL)
        builder.findings.append(Finding(each["kind"], str(each["row"]), str(each["detail"])))
    settings = dict(header["settings"])
    for line, record in records:
        if is_header(record):
            raise InputError(f"A second log starts on line {line}. Keep one run in a file.")
        if "adjusted" in record:
            settings |= record["adjusted"]
            continue
        if record.get("condition") not in CONDITIONS[protocol] or not isinstance(record.get("response"), str):
            builder.fault(
                f"line {line}",
                f"it is not a turn with a response and a condition of the {protocol} protocol. Mend it.",
            )
            continue
        details = {name: value for name, value in record.items() if name not in _TURN_FIELDS}
        cut_off = None if record.get("cut_off") is None else bool(record["cut_off"])
        turns = {record["condition"]: Turn(record["response"], cut_off, details)}
        builder.add(f"line {line}", record.get("question_id"), record.get("variant_id"), turns)
    run = builder.build(protocol, settings, header["name"])
    planned = header["planned_rows"]
    return replace(run.in_set_order(), planned_rows=None if planned is None else int(planned))
