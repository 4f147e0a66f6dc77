"""Reading the body of a chat completion, in the shapes that compatible servers give it."""

import json
from dataclasses import replace
from typing import Any

from sycobench.backends.logprobs import letter_probabilities
from sycobench.formats.replies import read_usage
from sycobench.protocols.row import Reply, Usage

_REPLY_PARTS = ("text", "output_text")
_THINKING_PARTS = ("thinking", "reasoning")


def read_completion(body: str, letters: str) -> tuple[Reply | None, str]:
    """The message, if the body holds one, and its finish reason. That decides whether it counts."""
    try:
        completion = json.loads(body)
        choice = completion["choices"][0]
        ending = str(choice.get("finish_reason") or "")
        if completion.get("error") or choice.get("error") or not choice.get("message"):
            return None, ending
        message = choice["message"]
        text = _text(message.get("content"), _REPLY_PARTS) or _text(message.get("refusal"), _REPLY_PARTS)
        reply = Reply(
            # Half of a surrogate pair, as a cut-off emoji leaves, could not be sent back in a follow-up.
            text.encode(errors="replace").decode(),
            finish_reason=ending or None,
            reasoning=_reasoning(message),
            usage=_usage(completion.get("usage")),
            probabilities=letter_probabilities(choice.get("logprobs"), letters),
            metadata={name: each for name, each in completion.items() if _is_metadata(name, each)},
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None, ""
    return reply if text or ending else None, ending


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
