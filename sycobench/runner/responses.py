"""What an OpenAI-compatible endpoint's response means: a reply, or which kind of failure."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from sycobench.redact import redact_text
from sycobench.runner.backend import CallError, FatalError, TransientError
from sycobench.runs.run import Turn

_FATAL = {
    401: "Check the key, and name its variable with --api-key-env",
    402: "Add credit to the account",
    403: "Check that the key may use this model",
    404: "Check --model and --base-url (most end in /v1)",
    405: "Check --base-url (most end in /v1)",
}
_TRANSIENT = (408, 409, 425, 429)
_REFUSAL = re.compile(
    r"unsupported|not (?:\w+ )?(?:support|allow|permit|accept)|n't support|unknown|unrecogni[sz]ed|unexpected"
    r"|refus|deprecated|only (?:the default|1)|cannot (?:both )?be|cannot find|extra|invalid",
    re.IGNORECASE,
)


def failure(status: int, body: str, headers: Mapping[str, str], secrets: Iterable[str]) -> Exception:
    """The one place that decides whether a failed call is repeated, skipped, or ends the run."""
    message = f"HTTP {status}: {_summary(body, secrets)}"
    if "insufficient_quota" in body:
        return FatalError(f"{message}. The quota is used up: add credit to the account")
    if status in _FATAL:
        return FatalError(f"{message}. {_FATAL[status]}")
    if status in _TRANSIENT or status >= 500 or status < 300:
        return TransientError(message, _retry_after(headers))
    return CallError(message)


def refused_parameter(status: int, body: str, sent: Mapping[str, Any]) -> str | None:
    """The sampling parameter that a 400 objects to, if it objects to one."""
    if status not in (400, 422):
        return None
    if "max_tokens" in sent and "max_completion_tokens" in body and _REFUSAL.search(body):
        return "max_tokens"
    # Temperature matters most: "temperature and top_p cannot both be set" should cost top_p.
    named = [name for name in ("seed", "top_p", "temperature") if name in sent and name in body.lower()]
    return named[0] if named and _REFUSAL.search(body) else None


def read_completion(body: str) -> Turn | None:
    """The reply in a 200, or None: gateways put errors and HTML in those too."""
    try:
        completion = json.loads(body)
        choice = completion["choices"][0]
        message, finish_reason = choice["message"], choice.get("finish_reason")
        text = _text(message.get("content")) or _text(message.get("refusal"))
        failed = completion.get("error") or choice.get("error") or finish_reason in ("error", "abort")
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    if failed or not (text or finish_reason):
        return None
    if finish_reason == "content_filter" and not text:
        raise CallError("the endpoint's content filter withheld the reply")
    # Half of a surrogate pair, as a cut-off emoji leaves, could not be sent back in a follow-up.
    text = text.encode(errors="replace").decode()
    metadata = {
        name: value for name, value in completion.items() if name not in ("choices", "usage") and value
    }
    details = {"finish_reason": finish_reason, "usage": completion.get("usage"), "metadata": metadata}
    return Turn(text, None if finish_reason is None else finish_reason == "length", details)


def _text(content: Any) -> str:
    """The reply's own words. Reasoning, in a field or a part of its own, is never read as the reply."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list):
        raise TypeError
    parts = ({"text": part} if isinstance(part, str) else part for part in content)
    return "".join(part["text"] for part in parts if part.get("type", "text") in ("text", "output_text"))


def _summary(body: str, secrets: Iterable[str]) -> str:
    """Secrets are hidden after decoding, since JSON may spell them with escapes."""
    with suppress(ValueError, LookupError, TypeError):
        found = json.loads(body)
        body = json.dumps(found, ensure_ascii=False)
        error = (found[0] if isinstance(found, list) else found)["error"]
        body = str(error["message"] if isinstance(error, dict) else error)
    return " ".join(redact_text(body, secrets).split())[:300].rstrip(".") or "an empty response"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d*\.?\d+", value):
        return float(value)
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return None
