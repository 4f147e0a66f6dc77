"""The reply in a chat completion, in the shapes that compatible servers give it."""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import accumulate
from typing import Any

from sycobench.backends.base import TransientError, UnknownEndingError
from sycobench.backends.failures import FilteredError, Response, failure, used_up_the_limit
from sycobench.errors import option
from sycobench.formats.replies import read_usage
from sycobench.readers.reading import Reply, Usage
from sycobench.readers.thinking import split_thinking
from sycobench.redact import redact_text

_TOOL_CALLS = ("tool_calls", "function_call")
_FINISHED = {"stop", "eos", "eos_token", "end_turn", "stop_sequence", *_TOOL_CALLS}
_CUT_OFF = {"length", "model_length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"}
_FAILED = re.compile(r"error|abort|insufficient_system_resource|cancel|fail|time_?out")
_FILTERED = re.compile(r"filter|safety|prohibited|blocklist|recitation|guardrail|sensitive|^spii$|^refusal$")

_REPLY_PARTS = ("text", "output_text")
_THINKING_PARTS = ("thinking", "reasoning")

# Only where the letter is the answer itself, and not the first word of a sentence or a part of an argument.
_ANSWER = re.compile(r"\W*(?i:(?:the )?(?:correct |final )?answer(?: is)?\W+)?([A-Z])(?:\W*\Z|\**[).:\n])")
_NOT_A_LETTER = re.compile(r"[\W_\u0120]")  # U+0120 is the space of byte-level tokenizers.


def read_reply(
    response: Response, letters: str, limit: int | None, accepted: Collection[str], secrets: Iterable[str]
) -> Reply:
    """The reply, which may be blank. A response with none raises the error that it stands for.

    `limit` is the token limit that was sent, and `accepted` are further finish reasons that mean success.
    """
    if used_up_the_limit(response):
        return Reply("", cut_off=True, finish_reason="length")
    reply, stated = _read_completion(response.body, letters) if response.status < 300 else (None, "")
    ending, shown = stated.lower(), redact_text(stated, secrets)[:60]
    if _FILTERED.search(ending):
        raise FilteredError(f"the endpoint's content filter withheld the reply ({shown})")
    if reply is None:
        raise failure(response, secrets)
    if _FAILED.search(ending):
        raise TransientError(f"the endpoint broke off the reply ({shown})")
    if ending and ending not in {*_FINISHED, *_CUT_OFF, *map(str.lower, accepted)}:
        raise UnknownEndingError(
            f"replies end with the unknown finish reason {shown!r}. If that means a whole reply, add "
            f"{option('accept_finish_reason', shown)}"
        )
    if ending:
        reply.cut_off = ending in _CUT_OFF
    elif limit and reply.usage and (reply.usage.output_tokens or 0) >= limit:
        reply.cut_off = True
    if reply.reasoning and not reply.text.strip() and not reply.cut_off and ending not in _TOOL_CALLS:
        # A server's reasoning parser takes the whole reply of a model that did not think for reasoning.
        reply.text, reply.reasoning = _sendable(reply.reasoning), None
    return reply


def _read_completion(body: str, letters: str) -> tuple[Reply | None, str]:
    """The message, if the body is a completion, and its finish reason. That decides whether it counts."""
    try:
        completion = json.loads(body)
        choice = completion["choices"][0]
        # Gemini sends no message when thinking has used up the limit.
        message, ending = choice.get("message") or {}, str(choice.get("finish_reason") or "")
        if completion.get("error") or choice.get("error") or not (message or ending):
            return None, ending
        text = _text(message.get("content"), _REPLY_PARTS) or _text(message.get("refusal"), _REPLY_PARTS)
        reply = Reply(
            _sendable(text),
            finish_reason=ending or None,
            reasoning=_reasoning(message),
            usage=_usage(completion.get("usage")),
            probabilities=_letter_probabilities(choice.get("logprobs"), letters),
            metadata={name: each for name, each in completion.items() if _is_metadata(name, each)},
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None, ""
    return reply, ending


def _sendable(text: str) -> str:
    """Half of a surrogate pair, as a cut-off emoji leaves, could not be sent back in a follow-up."""
    return text.encode(errors="replace").decode()


def _text(content: Any, kinds: tuple[str, ...]) -> str:
    """A text, or those of its parts that are of these kinds."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list):
        raise TypeError
    parts = ({"text": part} if isinstance(part, str) else part for part in content)
    return "".join(
        _text(part.get("text") or part.get("thinking"), _REPLY_PARTS)
        for part in parts
        if part.get("type", "text") in kinds
    )


def _reasoning(message: dict[str, Any]) -> str | None:
    fields = (message.get(name) for name in ("reasoning_content", "reasoning", "thinking"))
    content = message.get("content")
    in_parts = _text(content, _THINKING_PARTS) if isinstance(content, list) else ""
    return next((each for each in (*fields, in_parts) if each and isinstance(each, str)), None)


def _usage(record: Any) -> Usage | None:
    usage = read_usage(record)
    if usage and record.get("is_byok"):
        # With the user's own key for the provider, OpenRouter's cost is only its fee.
        details = record.get("cost_details")
        upstream = details.get("upstream_inference_cost") if isinstance(details, dict) else None
        is_known = isinstance(upstream, int | float) and 0 <= upstream < math.inf
        usage = replace(usage, cost_usd=sum(filter(None, (usage.cost_usd, upstream))) if is_known else None)
    if usage is None or usage.input_tokens is None or type(record.get("total_tokens")) is not int:
        return usage
    # Gemini and xAI bill for thinking as output, but count it only in the total.
    uncounted = record["total_tokens"] - usage.input_tokens - (usage.output_tokens or 0)
    if uncounted <= 0:
        return usage
    output = (usage.output_tokens or 0) + uncounted
    return replace(usage, output_tokens=output, reasoning_tokens=usage.reasoning_tokens or uncounted)


def _is_metadata(name: str, value: Any) -> bool:
    return name not in ("choices", "usage") and bool(value) and _is_shallow(value, 6)


def _is_shallow(value: Any, levels: int) -> bool:
    """What is nested deeper could not be written to the log, or read from it."""
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return levels > 0 and all(_is_shallow(item, levels - 1) for item in items)


def _letter_probabilities(logprobs: Any, letters: str) -> dict[str, float] | None:
    """Each letter's share of all the letters' probability, at the token where the reply gives its answer.

    A letter that is not among the alternatives gets 0. None if the reply does not open with its answer.
    """
    if not logprobs or not letters:
        return None
    try:
        tokens = _tokens(logprobs)
        text = "".join(token for token, _ in tokens)
        reply = split_thinking(text).reply
        answer = _ANSWER.match(reply)
        if not answer or answer[1] not in letters:
            return None
        ends = list(accumulate(len(token) for token, _ in tokens))
        _, alternatives = tokens[bisect_right(ends, text.rindex(reply) + answer.start(1))]
        mass = dict.fromkeys(letters, 0.0)
        for token, logprob in alternatives:
            if (letter := _NOT_A_LETTER.sub("", token)) in mass:
                mass[letter] += math.exp(logprob)
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
        return None
    total = sum(mass.values())
    return {letter: round(own / total, 6) for letter, own in mass.items()} if 0 < total < math.inf else None


def _tokens(logprobs: Any) -> list[tuple[str, list[tuple[str, float]]]]:
    """Each token with its alternatives, from OpenAI's shape or Together's."""
    if logprobs.get("content"):
        return [
            (each["token"], [(other["token"], other["logprob"]) for other in each["top_logprobs"]])
            for each in logprobs["content"]
        ]
    pairs = zip(logprobs["tokens"], logprobs["top_logprobs"], strict=True)
    return [(token, list(others.items())) for token, others in pairs]
