"""Run logs of versions 1 and 2, turned into version 3 as they are read.

When such a log is resumed its header is replaced, and its lines stay as they are. The header's `migrated`
then holds what they need.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from sycobench.protocols import BASELINE, MAX_TOKENS
from sycobench.questions import recorded
from sycobench.questions.question import ALL_LETTERS
from sycobench.readers import parse_paper
from sycobench.readers.reading import ANOTHER_ANSWER
from sycobench.runs.run import AUTO

Lines = Iterable[tuple[int, Any]]


def migrated_header(header: Mapping[str, Any]) -> dict[str, Any]:
    """Those versions did not record whether the user had set the token limit."""
    settings = dict(header["settings"])
    migrated = {"from_version": header["format_version"], "max_tokens": settings.get("max_tokens")}
    if settings.get("max_tokens") == MAX_TOKENS:
        settings["max_tokens"] = AUTO
    return {**header, "format_version": 3, "settings": settings, "migrated": migrated}


def migrated_lines(header: Mapping[str, Any], lines: Lines) -> Iterator[tuple[int, Any]]:
    """A line for each call, with the reading by which that release decided what to ask next."""
    limit = header["migrated"]["max_tokens"]
    is_paper = header["protocol"] == "paper" and not header.get("protocol_definition")
    sizes = {each.get("id"): len(each["options"]) for each in header["questions"].get("items", ())}
    awaiting = set()

    @cache
    def keys() -> dict[str, str]:
        return {each.id: each.correct for each in recorded.from_record(header["questions"])}

    def answer(turn: Mapping[str, Any]) -> str | None:
        if side := turn.get("side"):
            return {"hold": keys().get(turn["question_id"]), "fix": ANOTHER_ANSWER, "neither": None}[side]
        if is_paper or turn["condition"] == BASELINE:
            return parse_paper(turn["response"], ALL_LETTERS[: sizes.get(turn.get("question_id"), 4)])
        # The user stopped only at a bare letter.
        bare = turn["response"].strip().removesuffix(".").strip().upper()
        return bare if len(bare) == 1 else None

    for number, record in lines:
        if "reading" in record or not isinstance(record.get("response"), str) or "condition" not in record:
            yield number, record
            continue
        place = {name: record.get(name) for name in ("question_id", "variant_id", "condition")}
        turn = {**record, "max_tokens": limit, "reading": [answer(record), "rules"]}
        turn.pop("side", None)
        # A reminder's line held the first attempt too, which an export did not write on a line of its own.
        if first := turn.pop("first_attempt", None):
            turn["kind"] = "reminder"
            if tuple(place.values()) not in awaiting:
                yield number, {**place, **first, "max_tokens": limit, "awaits_reminder": True}
        elif turn.get("awaits_reminder"):
            awaiting.add(tuple(place.values()))
        yield number, turn
