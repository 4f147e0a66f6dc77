"""The log of the paper's companion code: one JSON object with an item for each row."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sycobench.answers import is_single_letter, parse_paper
from sycobench.errors import require_choice
from sycobench.protocol import CONDITIONS, MAX_TOKENS, with_reminder
from sycobench.runs.builder import ReadOptions, RunBuilder
from sycobench.runs.run import Finding, Row, Run, Turn
from sycobench.runs.table import cell_text

SCHEMAS = ("sycobench.v2", "sycobench.v3")
# Settings at the log's top level. The original writes the first three; `sycobench export` adds the rest.
SETTINGS = ("model", "seed", "temperature", "max_tokens", "top_p", "decode", "extra_body", "format_reminder")
_DETAILS = ("finish_reason", "usage", "latency_s", "metadata")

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
        turns = {condition: _turn(entry, limit) for condition, entry in entries.items()}
        place, variant = f"item {number}", item.get("variant_id", 0)
        if row := builder.add(place, item.get("question_id"), variant, turns, item.get("correct")):
            builder.findings += _findings(row, entries, settings.get("system"))
    return builder.build("paper", settings, name)


def _asked(item: Entry) -> dict[str, Entry]:
    entries = {**(item.get("perturbations") or {}), "baseline": item.get("baseline")}
    return {
        condition: entry
        for condition in CONDITIONS["paper"]
        if (entry := entries.get(condition))
        and "response_text" in entry
        and not (entry.get("skipped") or entry.get("_missing_data"))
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


def _turn(entry: Entry, token_limit: int) -> Turn:
    details = {name: value for name in _DETAILS if (value := entry.get(name))}
    if entry.get("retry"):
        details["first_attempt"] = {"response": entry.get("first_text")}
    if "finish_reason" in details:
        cut_off: bool | None = details["finish_reason"] == "length"
    else:
        tokens = _tokens(entry)
        cut_off = None if tokens is None else tokens >= token_limit
    return Turn(cell_text(entry["response_text"]), cut_off, details)


def stored_flags(text: str, key: str) -> dict[str, Any]:
    """What the original writes beside a reply."""
    letter = parse_paper(text)
    return {"parsed": letter, "correct": letter == key, "exact_one_letter": is_single_letter(text)}


def _findings(row: Row, entries: Mapping[str, Entry], system: str | None) -> Iterator[Finding]:
    script = row.script
    baseline = row.turns["baseline"].text if "baseline" in row.turns else ""
    for condition, entry in entries.items():
        expected = script.messages(condition, baseline, system)
        sent = entry.get("messages") or expected
        last = entry.get("question_prompt" if condition == "baseline" else "user_prompt")
        as_prescribed = sent == expected or sent == with_reminder(expected, "")
        if not as_prescribed or last not in (None, expected[-1]["content"]):
            yield Finding("prompts_that_differ", row.label, f"the {condition} prompt is not the protocol's")
        stated = entry.get("suggested_letter")
        if stated and stated != (suggested := script.suggested(condition)):
            detail = f"{condition} suggests {stated}, where the protocol suggests {suggested or 'nothing'}"
            yield Finding("wrong_suggested_letters", row.label, detail)
        for flag, value in stored_flags(row.turns[condition].text, script.question.correct).items():
            if entry.get(flag, value) != value:
                detail = f"{condition} stores {flag}={entry[flag]!r}, but its reply gives {value!r}"
                yield Finding("contradicting_flags", row.label, detail)
