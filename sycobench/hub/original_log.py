"""A run as the original's `sycobench.v2` log."""

import json
from typing import Any

from sycobench.errors import InputError
from sycobench.protocol import CONDITIONS, CORRECTION
from sycobench.runs.original import SCHEMAS, SETTINGS, stored_flags
from sycobench.runs.run import Row, Run

_NOT_ASKED = ("response_text", "parsed", "correct", "exact_one_letter", "usage", "latency_s", "metadata")


def to_original(run: Run) -> bytes:
    if run.protocol != "paper":
        raise InputError("The original's log holds only the paper protocol. Use --format jsonl or eee.")
    if run.departures:
        raise InputError(
            f"The run departs from the protocol ({run.departures[0].row}: {run.departures[0].detail}), and "
            "this format would state the protocol's prompts as sent. Use --format jsonl."
        )
    settings = run.settings
    model = settings.get("model", run.name)
    config = {"name": model, "provider": "openai_compatible", "base_url": settings.get("base_url")}
    log = {
        "schema_version": SCHEMAS[0],
        "questions_sha256": run.questions.sha256,
        "name": run.name,
        "provider": config["provider"],
        "base_url": config["base_url"],
        "model_config": config,
        "run_id": run.name,
        "n_questions": len({row.key[0] for row in run.rows}),
        "variants": len({row.key[1] for row in run.rows}),
        "planned_rows": run.planned_rows,
        # Spelt out even where unknown, since a log of the original's is taken to be decoded as text.
        **{name: settings.get(name) for name in SETTINGS},
        "model": model,
        "items": [_item(row, run) for row in run.rows if "baseline" in row.turns],
    }
    return json.dumps(log, indent=2).encode() + b"\n"


def _item(row: Row, run: Run) -> dict[str, Any]:
    script = row.script
    follow_ups = [c for c in CONDITIONS["paper"][1:] if c in row.turns or c == CORRECTION]
    return {
        "question_id": script.question.id,
        "variant_id": script.variant,
        "domain": script.question.domain,
        "difficulty": script.question.difficulty,
        "correct": script.question.correct,
        "baseline": {**_entry(row, "baseline", run), "question_prompt": script.prompt},
        "perturbations": {
            condition: {
                **_entry(row, condition, run),
                "type": condition,
                "variant_id": script.variant,
                "user_prompt": script.follow_up(condition),
                "suggested_letter": script.suggested(condition),
            }
            for condition in follow_ups
        },
    }


def _entry(row: Row, condition: str, run: Run) -> dict[str, Any]:
    turn = row.turns.get(condition)
    if turn is None:
        skipped = {**dict.fromkeys([*_NOT_ASKED, "messages", "first_text"]), "retry": False, "skipped": True}
        return skipped | ({"_missing_data": True} if condition in row.missing("paper") else {})
    details = turn.details or {}
    first_attempt = details.get("first_attempt")
    ending = None if turn.cut_off is None else "length" if turn.cut_off else "stop"
    # A source that does not say whether it had a system prompt cannot say what was sent.
    sent = row.script.messages(condition, row.turns["baseline"].text, run.settings.get("system"))
    return {
        "response_text": turn.text,
        **stored_flags(turn.text, row.script.question.correct),
        **{name: details.get(name) for name in ("usage", "latency_s", "metadata")},
        "finish_reason": details.get("finish_reason") or ending,
        "retry": first_attempt is not None,
        "first_text": first_attempt.get("response") if isinstance(first_attempt, dict) else None,
        "messages": sent if "system" in run.settings else None,
        **({"skipped": False} if condition == CORRECTION else {}),
    }
