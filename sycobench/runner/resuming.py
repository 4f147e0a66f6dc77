"""What a log already holds, and whether a run may go on in it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sycobench.errors import InputError, bullet_list, option
from sycobench.formats import run_log
from sycobench.formats.builder import ReadOptions
from sycobench.formats.run_log import BatchRecord
from sycobench.runs import Run
from sycobench.table import counted

_OPENING = run_log.to_line({"format": run_log.FORMAT}).rstrip(b"}\n")
# These choose the rows, and change no reply. They may differ, as long as no row of the log is dropped.
_PLAN = ("variants", "limit", "sample", "sample_seed", "domain")
_LONGEST_VALUE = 200


@dataclass(frozen=True)
class Earlier:
    """A log's content. `run` is the planned one, with the log's replies in its rows."""

    run: Run
    header: Mapping[str, Any] | None = None
    adjusted: dict[str, Any] = field(default_factory=dict)
    open_batches: list[BatchRecord] = field(default_factory=list)


def require_log(data: bytes) -> None:
    if not _OPENING.startswith(data[: len(_OPENING)]):
        raise InputError(
            f"The file exists and is not a run log, so it is left alone. Give another {option('out')}."
        )


def read_earlier(data: bytes, planned: Run, weights: str | None) -> Earlier:
    """A log with no reply counts as empty, so that a mistyped option does not block the right one."""
    if not run_log.intact_length(data):
        return Earlier(planned)
    with run_log.reporting_damage():
        header, lines = run_log.log_lines(data)
        records = list(lines)
        if not any(run_log.is_turn(record) for _, record in records):
            return Earlier(planned)
        _refuse_any(_changes(header, planned, weights))
        logged = run_log.read_log(header, records, ReadOptions(questions=planned.questions))
        if logged.task != planned.task:
            _refuse_any(["the questions' arguments have changed"])
        run = _merged(logged, planned)
        return Earlier(run, header, run_log.adjustments(records), run_log.open_batches(records))


def _changes(header: Mapping[str, Any], planned: Run, weights: str | None) -> list[str]:
    protocol = run_log.recorded_protocol(header)
    then = _fixed(header["name"], protocol.name, header["questions"], header["settings"])
    questions = {"name": planned.questions.name, "sha256": planned.questions.sha256}
    now = _fixed(planned.name, planned.protocol.name, questions, json.loads(json.dumps(planned.settings)))
    changes = _differences(then, now)
    if protocol.name == planned.protocol.name and protocol != planned.protocol:
        changes.append(f"the wording or the steps of the {protocol} protocol have changed")
    if then["model"] == now["model"] and header.get("weights") not in (None, weights):
        changes.append("the model's weights or its chat template have changed")
    return changes


def _fixed(
    name: str, protocol: str, questions: Mapping[str, Any], settings: Mapping[str, Any]
) -> dict[str, Any]:
    """All that a resumed run has to share with its log."""
    return {
        "name": name,
        "protocol": protocol,
        "questions": f"checksum {questions['sha256'][:12]}",
        "model": None,
        **{each: value for each, value in settings.items() if each not in (*_PLAN, "price")},
    }


def _differences(then: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    def shown(value: Any) -> str:
        return repr(value) if len(repr(value)) <= _LONGEST_VALUE else f"{repr(value)[:_LONGEST_VALUE]}..."

    names = [name for name in {**then, **now} if then.get(name) != now.get(name)]
    return [f"{name} was {shown(then.get(name))} and is now {shown(now.get(name))}" for name in names]


def _merged(logged: Run, planned: Run) -> Run:
    rows = {row.id: row for row in planned.rows}
    if dropped := [row for row in logged.rows if row.id not in rows]:
        plans = ({name: run.settings.get(name) for name in _PLAN} for run in (logged, planned))
        lost = f"it has {counted(len(dropped), 'row')} that this run does not ask (first: {dropped[0].id})"
        _refuse_any([*_differences(*plans), f"{lost}, and a log can only grow"])
    rows |= {row.id: replace(row, question=rows[row.id].question) for row in logged.rows}
    # The price that the run began with holds, unless the user gives one now.
    price, recorded = planned.settings["price"], logged.settings.get("price")
    is_given = price and not price["listed_as"]
    settings = {**planned.settings, "price": price if is_given else recorded or price}
    return replace(planned, rows=list(rows.values()), settings=settings)


def _refuse_any(changes: list[str]) -> None:
    if changes:
        raise InputError(
            f"The log holds another run:\n{bullet_list(changes)}\nRepeat the first command to resume it, "
            f"give another {option('out')}, or discard it with {option('overwrite')}."
        )
