"""A judge's readings of a file that is not a run log, kept as JSON Lines beside it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sycobench.errors import InputError
from sycobench.files import decode, json_values, read_bytes
from sycobench.formats import run_log
from sycobench.naming import short_hash
from sycobench.protocols import Reply, Request, Row
from sycobench.runs import Run

FORMAT = "sycobench-verdicts"
FORMAT_VERSION = 1
SUFFIX = ".verdicts.jsonl"


def path_beside(source: Path) -> Path:
    return source.with_name(source.name + SUFFIX)


def header_record(judge: Mapping[str, Any]) -> dict[str, Any]:
    return {"format": FORMAT, "format_version": FORMAT_VERSION, "settings": {"judge": dict(judge)}}


def call_record(request: Request, reply: Reply) -> dict[str, Any]:
    return run_log.call_record(request, reply) | {"about": _about(request.row, request.condition)}


def with_verdicts(run: Run, path: Path) -> Run:
    """A verdict on a reply or a question that has since been edited is passed over."""
    data = read_bytes(path) if path.is_file() else b""
    if not (data := data[: run_log.intact_length(data)]):
        return run
    rows = {row.id: row for row in run.rows}
    try:
        with run_log.reporting_damage():
            header, *records = (record for _, record in json_values(decode(data)))
            if (header["format"], header["format_version"]) != (FORMAT, FORMAT_VERSION):
                raise InputError("This release cannot read it. Upgrade sycobench-600, or move the file away.")
            for record in filter(run_log.is_turn, records):
                row = rows.get((record["question_id"], record["variant_id"], record.get("repeat", 0)))  # type: ignore[call-overload]
                if (
                    row
                    and record["condition"] in row.replies
                    and record["about"] == _about(row, record["condition"])
                ):
                    run_log.file_call(run.protocol, row, {**record, "kind": "verdict"})
            return replace(run, settings={**run.settings, "judge": header["settings"]["judge"]})
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def _about(row: Row, condition: str) -> str:
    question = row.question
    return short_hash([row.replies[condition].text, question.question, question.options, question.answers])
