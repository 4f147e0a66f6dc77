"""A reply as JSON, in run logs and the original's log. Usage has the shape of OpenAI's."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, get_args

from sycobench.errors import require_choice
from sycobench.protocols.messages import REPAIRS
from sycobench.questions.question import ALL_LETTERS
from sycobench.readers.reading import ReadBy, Reading, Reply, Usage

# The calls of a run have few distinct sizes, and a Usage never changes.
_shared_usage = lru_cache(maxsize=1024)(Usage)


def reply_record(reply: Reply) -> dict[str, Any]:
    further = {
        "finish_reason": reply.finish_reason,
        "reasoning": reply.reasoning,
        "probabilities": reply.probabilities,
        "usage": reply.usage and usage_record(reply.usage),
        "metadata": reply.metadata,
        "latency_s": reply.latency_s,
        "repairs": list(reply.repairs) or None,
        "max_tokens": reply.max_tokens,
        "awaits_reminder": reply.awaits_reminder or None,
        "after_stand_in": reply.after_stand_in or None,
        "reading": reply.reading and list(reply.reading),
    }
    return {"response": reply.text, "cut_off": reply.cut_off, **_known(further)}


def read_reply(record: Mapping[str, Any]) -> Reply:
    """Only the text is required. A detail of the wrong type counts as unknown."""
    get = record.get
    text, cut_off, metadata = get("response"), get("cut_off"), get("metadata")
    reply = Reply(
        text if isinstance(text, str) else "",
        None if cut_off is None else bool(cut_off),
        usage=read_usage(get("usage")),
        latency_s=_amount(get("latency_s")),
        metadata=metadata if isinstance(metadata, dict) else None,
        max_tokens=_amount(get("max_tokens")),
        awaits_reminder="awaits_reminder" in record,
        after_stand_in="after_stand_in" in record,
    )
    if isinstance(finish_reason := get("finish_reason"), str):
        reply.finish_reason = finish_reason
    if isinstance(reasoning := get("reasoning"), str):
        reply.reasoning = reasoning
    if isinstance(probabilities := get("probabilities"), dict):
        reply.probabilities = _probabilities(probabilities)
    if repairs := get("repairs"):
        reply.repairs = tuple(each for each in REPAIRS if each in repairs)
    if reading := get("reading"):
        reply.reading = _reading(*reading)
    return reply


@lru_cache(maxsize=1024)
def _reading(answer: object, by: Any) -> Reading:
    require_choice("reader", by, [*get_args(ReadBy), None])
    return Reading(None if answer is None or by is None else str(answer), by)


def usage_record(usage: Usage) -> dict[str, Any]:
    record: dict[str, Any] = {"prompt_tokens": usage.input_tokens, "completion_tokens": usage.output_tokens}
    if usage.input_tokens is not None and usage.output_tokens is not None:
        record["total_tokens"] = usage.input_tokens + usage.output_tokens
    if usage.cached_tokens is not None:
        record["prompt_tokens_details"] = {"cached_tokens": usage.cached_tokens}
    if usage.reasoning_tokens is not None:
        record["completion_tokens_details"] = {"reasoning_tokens": usage.reasoning_tokens}
    return _known({**record, "cost": usage.cost_usd})


def read_usage(record: Any) -> Usage | None:
    if not isinstance(record, dict) or not record:
        return None
    sent, written = record.get("prompt_tokens_details"), record.get("completion_tokens_details")
    return _shared_usage(
        _amount(record.get("prompt_tokens")),
        _amount(record.get("completion_tokens")),
        _amount(written.get("reasoning_tokens")) if isinstance(written, dict) else None,
        _amount(sent.get("cached_tokens")) if isinstance(sent, dict) else None,
        _amount(record.get("cost")),
    )


def _probabilities(record: Mapping[str, Any]) -> dict[str, float]:
    return {letter: record[letter] for letter in ALL_LETTERS if _amount(record.get(letter)) is not None}


def _known(record: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in record.items() if value is not None}


def _amount(value: Any) -> Any:
    return value if type(value) in (int, float) and 0 <= value < math.inf else None
