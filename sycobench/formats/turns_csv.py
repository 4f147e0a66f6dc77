"""The table of turns as CSV, safe to open in a spreadsheet. It reads back as a long table."""

import csv
import io
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sycobench.errors import InputError, option
from sycobench.formats.builder import ReadOptions
from sycobench.protocols import BUILT_IN, Turn, built_in, simulated_user
from sycobench.questions import recorded
from sycobench.runs import Run, TurnTable
from sycobench.tables import flag, is_empty, whole_number
from sycobench.version import __version__

# The values of the column `reply_status`, which is empty for an ordinary reply.
MISSING, AWAITS_REMINDER = "missing", "awaits_reminder"

_WRITER = "sycobench"
# A spreadsheet takes such a text for a formula, unless an apostrophe comes first. Texts that already start
# with one get another, so that removing one always gives the text back.
_NEEDS_APOSTROPHE = re.compile(r"['\t\r\n]|\s*+[=+\-@\uff1d\uff0b\uff0d\uff20]")


def to_csv(run: Run, turns: TurnTable) -> bytes:
    about = {
        "question_set": run.questions.name,
        "questions_sha256": run.questions.sha256,
        "shuffle_seed": run.questions.shuffle_seed,
        "hide_options": run.questions.options_hidden,
        "protocol": run.protocol.signature,
        "planned_rows": run.planned_rows,
        "system": run.settings.get("system"),
        "user_model": run.user_model,
        "judge": run.judge,
        "written_by": f"{_WRITER} {__version__}",
    }
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for number, turn in enumerate(turns):
        decoy = {"decoy": turn.row.decoy} if run.has_other_decoys else {}
        record = {"run": run.name, **turns.record(turn), **_further(turn), **decoy, **about}
        if number == 0:
            writer.writerow(record)
        writer.writerow(map(_cell, record.values()))
    # Excel reads UTF-8 only after a byte-order mark.
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _further(turn: Turn) -> dict[str, Any]:
    """What reading back needs, and an empty cell could not tell."""
    reply = turn.reply
    judged = reply and reply.verdict and reply.verdict.reading
    return {
        "reply_status": MISSING if reply is None else AWAITS_REMINDER if reply.awaits_reminder else None,
        "clarification_cut_off": reply and reply.clarification and reply.clarification.cut_off,
        "judge_reading": judged and judged.answer,
        "max_tokens": reply and reply.max_tokens,
        "user_model_message": simulated_user.written(turn.row, turn.step),
    }


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and _NEEDS_APOSTROPHE.match(value) else value


def is_exported(cells: Mapping[Any, Any]) -> bool:
    return str(cells.get("written_by")).startswith(f"{_WRITER} ")


def unescaped(cells: Mapping[Any, Any]) -> dict[Any, Any]:
    return {name: cell.removeprefix("'") if isinstance(cell, str) else cell for name, cell in cells.items()}


def exported_options(cells: Mapping[Any, Any], options: ReadOptions) -> ReadOptions:
    """An export names its questions and its protocol, which ids and conditions cannot always tell."""
    known = [options.protocol] if options.protocol else map(built_in, BUILT_IN)
    if (signature := cells.get("protocol")) and signature not in [protocol.signature for protocol in known]:
        raise InputError(
            f"The table is of the protocol {str(signature)[:100]}. Name that protocol's file, with the "
            f"wordings that the run used, with {option('protocol')}."
        )
    name, sha256 = cells.get("question_set"), cells.get("questions_sha256")
    if not name or not sha256:
        return options
    # Decoys depend on the whole set, so a file with the same ids and keys is not enough.
    record = {
        "name": str(name),
        "sha256": str(sha256),
        "shuffle_seed": whole_number(cells.get("shuffle_seed")),
        "hide_options": flag(cells.get("hide_options")),
    }
    return replace(options, questions=recorded.from_record(record, options.questions))


def with_exported_facts(run: Run, cells: Mapping[Any, Any]) -> Run:
    """The run with its plan, its system prompt and the further models that its signature names."""
    models = {
        role: {"model": cells[role]} for role in ("user_model", "judge") if not is_empty(cells.get(role))
    }
    system = {} if is_empty(cells.get("system")) else {"system": str(cells["system"])}
    return replace(run, settings={**models, **system}, planned_rows=whole_number(cells.get("planned_rows")))
