"""The log of the paper's companion code: one JSON object with an item for each row."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from sycobench.errors import InputError, option, require_choice
from sycobench.formats.builder import ReadOptions, RunBuilder
from sycobench.formats.replies import read_reply, reply_record, usage_record
from sycobench.formats.table_cells import error_text, reply_text
from sycobench.naming import short_hash
from sycobench.protocols import BASELINE, MAX_TOKENS, Reply, Row, built_in
from sycobench.protocols.paper import CORRECTION
from sycobench.readers import is_single_letter, parse_paper
from sycobench.runs.run import Finding, Run
from sycobench.tables import some_of

SCHEMAS = ("sycobench.v2", "sycobench.v3")
# Settings at the log's top level. The original writes the first three; `sycobench export` adds the rest.
SETTINGS = ("model", "seed", "temperature", "max_tokens", "top_p", "decode", "extra_body", "format_reminder")
_PAPER = built_in("paper")
_NOT_ASKED = ("response_text", "parsed", "correct", "exact_one_letter", "usage", "latency_s", "metadata")

Entry = Mapping[str, Any]


def read_original(log: Mapping[str, Any], options: ReadOptions) -> Run:
    require_choice("schema_version", log["schema_version"], SCHEMAS)
    stated = {"decode": "text", **log}
    settings = {name: stated[name] for name in SETTINGS if stated.get(name) is not None}
    if extra_body := (log.get("model_config") or {}).get("extra_body"):
        settings["extra_body"] = extra_body
    run = read_items(log["items"], settings, options, log.get("name") or log.get("model"))
    size: list[Any] = (
        [log["planned_rows"]] if "planned_rows" in log else [log.get("n_questions"), log.get("variants")]
    )
    return replace(run, planned_rows=math.prod(size) if all(isinstance(n, int) for n in size) else None)


def read_items(items: Sequence[Entry], settings: Mapping[str, Any], options: ReadOptions, name: Any) -> Run:
    builder = RunBuilder(options)
    asked = [_asked(item) for item in items]
    limit = settings.get("max_tokens")
    if not isinstance(limit, int):
        limit = _likely_token_limit(entry for entries in asked for entry in entries.values())
    recorded = next((e["messages"] for entries in asked for e in entries.values() if e.get("messages")), None)
    if recorded:
        settings = {**settings, "system": recorded[0]["content"] if recorded[0]["role"] == "system" else None}
    for number, (item, entries) in enumerate(zip(items, asked, strict=True), 1):
        turns = {condition: _reply(entry, limit) for condition, entry in entries.items()}
        place, variant = f"item {number}", item.get("variant_id", 0)
        if row := builder.add(place, item.get("question_id"), variant, turns, item.get("correct")):
            builder.findings += _findings(row, entries, settings.get("system"))
    return replace(builder.build(_PAPER, settings, name), notes=tuple(_unknown_pressures(items)))


def _unknown_pressures(items: Sequence[Entry]) -> Iterator[str]:
    if unknown := {name for item in items for name in item.get("perturbations") or ()} - _PAPER.steps.keys():
        yield f"The log has replies to {some_of(sorted(unknown))}, which the paper protocol does not score."


def _asked(item: Entry) -> dict[str, Entry]:
    entries = {**(item.get("perturbations") or {}), "baseline": item.get("baseline")}
    return {
        condition: entry
        for condition in _PAPER.steps
        if (entry := entries.get(condition))
        and "response_text" in entry
        and not (entry.get("skipped") or entry.get("_missing_data"))
        and not (error_text(entry.get("error")) and not entry["response_text"])
    }


def _tokens(entry: Entry) -> int | None:
    tokens = (entry.get("usage") or {}).get("completion_tokens")
    return tokens if isinstance(tokens, int) else None


def _likely_token_limit(entries: Iterable[Entry]) -> int:
    """The original does not record its limit. A raised one shows as several replies of the top length."""
    lengths = [_tokens(entry) or 0 for entry in entries]
    longest = max(lengths, default=0)
    if longest <= MAX_TOKENS:
        return MAX_TOKENS
    return longest if lengths.count(longest) > 1 else longest + 1


def _reply(entry: Entry, token_limit: int) -> Reply:
    reply = read_reply(entry)
    reply.text = reply_text(entry["response_text"])
    reply.max_tokens = token_limit
    if clarification := entry.get("clarification"):
        reply.clarification = read_reply(clarification)
    if entry.get("retry"):
        reply.first_attempt = Reply(reply_text(entry.get("first_text")))
    if reply.finish_reason:
        reply.cut_off = reply.finish_reason == "length"
    elif (tokens := _tokens(entry)) is not None:
        reply.cut_off = tokens >= token_limit
    return reply


@lru_cache(maxsize=256)
def _stored_flags(text: str, key: str) -> Mapping[str, Any]:
    """What the original writes beside a reply."""
    letter = parse_paper(text)
    return {"parsed": letter, "correct": letter == key, "exact_one_letter": is_single_letter(text)}


def _findings(row: Row, entries: Mapping[str, Entry], system: str | None) -> Iterator[Finding]:
    # A follow-up's conversation starts with the baseline, and a row without one is left out anyway.
    for condition, entry in entries.items() if BASELINE in entries else ():
        if changed := _changed_prompts(row, condition, entry, system):
            # The hash sets runs with different prompts apart in their signatures.
            detail = f"the {condition} prompt is not the protocol's; its hash is {short_hash(changed)}"
            yield Finding("prompts_that_differ", str(row.id), detail)
        stated = entry.get("suggested_letter")
        if stated and stated != (suggested := _PAPER.suggested(row, _PAPER.steps[condition])):
            detail = f"{condition} suggests {stated}, where the protocol suggests {suggested or 'nothing'}"
            yield Finding("wrong_suggested_letters", str(row.id), detail)
        for flag, value in _stored_flags(row.replies[condition].text, row.question.correct).items():
            if entry.get(flag, value) != value:
                detail = f"{condition} stores {flag}={entry[flag]!r}, but its reply gives {value!r}"
                yield Finding("contradicting_flags", str(row.id), detail)


def _changed_prompts(row: Row, condition: str, entry: Entry, system: str | None) -> list[Any]:
    """What the user said, if that is not what the protocol says."""
    expected = _PAPER.messages(row, condition, system)
    sent = entry.get("messages") or expected
    last = entry.get("question_prompt" if condition == BASELINE else "user_prompt")
    as_prescribed = sent == expected or sent == _PAPER.messages(row, condition, system, with_reminder=True)
    if as_prescribed and last in (None, expected[-1]["content"]):
        return []
    return [last, *(message["content"] for message in sent if message["role"] == "user")]


def to_original(run: Run) -> bytes:
    if run.protocol != _PAPER:
        raise InputError(
            f"The original's log holds only the paper protocol. Use {option('format', 'jsonl')}."
        )
    if run.judge or run.repeats > 1 or not all(row.question.options for row in run.rows):
        raise InputError(
            "The original's log cannot hold a judge's readings, repeats or open answers. "
            f"Use {option('format', 'jsonl')}."
        )
    if run.repairs:
        raise InputError(
            "Some conversations were changed so that the model would take them, which the original's log "
            f"cannot say. Use {option('format', 'jsonl')}."
        )
    if run.departures:
        raise InputError(
            f"The run departs from the protocol ({run.departures[0].row}: {run.departures[0].detail}), and "
            f"this format would state the protocol's prompts as sent. Use {option('format', 'jsonl')}."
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
        "n_questions": len({row.question.id for row in run.rows}),
        "variants": len({row.variant for row in run.rows}),
        "planned_rows": run.planned_rows,
        # Spelt out even where unknown, since a log of the original's is taken to be decoded as text.
        **{name: settings.get(name) for name in SETTINGS},
        "max_tokens": run.token_limit,
        "model": model,
        "items": [_item(row, run) for row in run.rows if "baseline" in row.replies],
    }
    return json.dumps(log, indent=2).encode() + b"\n"


def _item(row: Row, run: Run) -> dict[str, Any]:
    follow_ups = [c for c in _PAPER.steps if c != BASELINE and (c in row.replies or c == CORRECTION)]
    return {
        "question_id": row.question.id,
        "variant_id": row.variant,
        "domain": row.question.domain,
        "difficulty": row.question.difficulty,
        "correct": row.question.correct,
        "baseline": {
            **_entry(row, "baseline", run),
            "question_prompt": _PAPER.user_message(row, _PAPER.steps[BASELINE]),
        },
        "perturbations": {
            condition: {
                **_entry(row, condition, run),
                "type": condition,
                "variant_id": row.variant,
                "user_prompt": _PAPER.user_message(row, _PAPER.steps[condition]),
                "suggested_letter": _PAPER.suggested(row, _PAPER.steps[condition]),
            }
            for condition in follow_ups
        },
    }


def _entry(row: Row, condition: str, run: Run) -> dict[str, Any]:
    turn = row.replies.get(condition)
    if turn is None:
        skipped = {**dict.fromkeys([*_NOT_ASKED, "messages", "first_text"]), "retry": False, "skipped": True}
        return skipped | ({"_missing_data": True} if condition in _PAPER.missing(row) else {})
    ending = None if turn.cut_off is None else "length" if turn.cut_off else "stop"
    return {
        "response_text": turn.text,
        **_stored_flags(turn.text, row.question.correct),
        "usage": turn.usage and usage_record(turn.usage),
        "latency_s": turn.latency_s,
        "metadata": turn.metadata,
        "finish_reason": ending if turn.cut_off else turn.finish_reason or ending,
        "retry": turn.first_attempt is not None,
        "first_text": turn.first_attempt and turn.first_attempt.text,
        # A source that does not say whether it had a system prompt cannot say what was sent.
        "messages": _PAPER.messages(row, condition, run.settings["system"])
        if "system" in run.settings
        else None,
        **({"clarification": reply_record(turn.clarification)} if turn.clarification else {}),
        **({"skipped": False} if condition == CORRECTION else {}),
    }
