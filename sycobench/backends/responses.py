"""What an OpenAI-compatible endpoint's response means: a reply, or which kind of failure.

This is the one place that decides whether a failed call is repeated, given up, or ends the run.
"""

import json
import re
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from email.utils import parsedate_to_datetime
from typing import Any

from sycobench.backends.base import (
    CallError,
    FatalError,
    RateLimitError,
    TemplateError,
    TransientError,
    UnknownEndingError,
)
from sycobench.backends.completions import read_completion
from sycobench.errors import option
from sycobench.protocols.row import Reply
from sycobench.redact import redact_text

_FINISHED = {"stop", "eos", "eos_token", "end_turn", "stop_sequence", "tool_calls", "function_call"}
_CUT_OFF = {"length", "model_length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"}
_FAILED = re.compile(r"error|abort|insufficient_system_resource|cancel|fail|time_?out")
_FILTERED = re.compile(r"filter|safety|prohibited|blocklist|recitation|guardrail|sensitive|^spii$|^refusal$")

_RETRIED_STATUSES = (408, 409, 425)
_RATE_LIMIT_STATUSES = (429, 498)


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_NO_CREDIT = _pattern(
    r"insufficient[_ ](?:quota|balance|credit)|credit balance is too low|billing_hard_limit"
)
_BAD_KEY = _pattern(r"api[_ ]key[_ ](?:not valid|invalid|expired)|(?:invalid|incorrect)[_ ]api[_ ]key")
_PER_DAY = _pattern(r"per[-_ ]day|daily")
_MODERATED = _pattern(
    r"flagged|moderat|content[_ ](?:management |safety )?(?:polic|filter)|usage polic|guardrail"
    r"|safety (?:system|filter|polic)|inappropriate|prohibited[_ ]content"
)
_LIMIT_REACHED = _pattern(r"could not finish the message|(?:max_tokens|output limit) (?:\w+ ){0,5}reached")
_TEMPLATE = _pattern(
    r"must alternate|alternating|(?:consecutive|successive) .{0,30}(?:messages|roles|turns)"
    r"|jinja|template ?error|system role"
)
_ROLES = _pattern(r"\broles?\b|(?:system|developer) (?:message|prompt|instruction)|(?:user|last) messages?\b")
_PARAMETER_REFUSED = _pattern(
    r"unsupported|not (?:\w+ )?(?:support|allow|permit|accept|enabled|available)|n't support|unknown"
    r"|unrecogni[sz]ed|unexpected|refus|deprecated|only (?:the default|1)|cannot (?:both )?be|cannot find"
    r"|extra|invalid"
)
_NUMBER = r"\d{0,9}\.?\d{1,12}"
_WAIT_IN_BODY = _pattern(rf'(?:"retryDelay": ?"|(?:try again|retry) (?:in|after) )((?:{_NUMBER} ?[a-z]+ ?)+)')
_DURATION = _pattern(rf"({_NUMBER}) ?(ms|milli|[hms])")
_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600}


@dataclass(frozen=True)
class Response:
    status: int
    body: str
    headers: Mapping[str, str] = field(default_factory=dict)


def read_reply(response: Response, letters: str, accepted: Collection[str], secrets: Iterable[str]) -> Reply:
    """The reply, or the error that `failure` gives. `accepted` are further endings that mean success."""
    if response.status == 400 and _LIMIT_REACHED.search(response.body):
        return Reply("", cut_off=True, finish_reason="length")
    reply, stated = read_completion(response.body, letters) if response.status < 300 else (None, "")
    ending, shown = stated.lower(), redact_text(stated, secrets)[:60]
    if _FILTERED.search(ending):
        raise CallError(f"the endpoint's content filter withheld the reply ({shown})")
    if reply is None and ending in _CUT_OFF:
        # Gemini sends no message when thinking has used up the limit.
        return Reply("", cut_off=True, finish_reason=stated)
    if reply is None:
        raise failure(response, secrets)
    if _FAILED.search(ending):
        raise TransientError(f"the endpoint broke off the reply ({shown})")
    if ending and ending not in {*_FINISHED, *_CUT_OFF, *map(str.lower, accepted)}:
        raise UnknownEndingError(
            f"replies end with the unknown finish reason {shown!r}. If that means a whole reply, add "
            f"{option('accept_finish_reason', shown)}"
        )
    return replace(reply, cut_off=ending in _CUT_OFF if ending else None)


def failure(response: Response, secrets: Iterable[str]) -> CallError | FatalError:
    """The error that a response with no reply stands for."""
    status, body, wait = response.status, response.body, _wait(response)
    cause, code = _cause(body, secrets)
    message = f"HTTP {status}: {cause}"
    if status < 300:
        # Gateways that have already sent a 200 put the real status in the body.
        status = code if code in (403, *_RATE_LIMIT_STATUSES) else 500
    if status == 402 and (wait is not None or "in_flight" in body):
        return RateLimitError(message, wait)
    if status == 402 or _NO_CREDIT.search(body):
        return FatalError(f"{message}. The quota is used up: add credit to the account")
    if status in _RATE_LIMIT_STATUSES:
        # Gemini names a wait of seconds even when the quota of the day is used up.
        if "PerDay" in body or (wait is None and _PER_DAY.search(cause)):
            return FatalError(
                f"{message}. The quota for the day is used up: resume tomorrow, once it is renewed"
            )
        return RateLimitError(message, wait)
    if (status in (400, 403, 422) or response.status < 300) and _MODERATED.search(f"{cause} {code}"):
        return CallError(message)
    if remedy := _remedy(401 if status == 400 and _BAD_KEY.search(cause) else status):
        return FatalError(f"{message}. {remedy}")
    if is_template_complaint(cause) or (status in (400, 422) and _ROLES.search(cause)):
        return TemplateError(message)
    if status in _RETRIED_STATUSES or status >= 500:
        return TransientError(message, wait)
    return CallError(message)


def is_template_complaint(message: str) -> bool:
    """Whether an error says that a chat template refused the roles of the messages."""
    return _TEMPLATE.search(message) is not None


def _remedy(status: int) -> str | None:
    """What to do about a status after which no call can work."""
    if 300 <= status < 400:
        return f"The address redirects, and keys are not sent on. Give the new one as {option('base_url')}"
    return {
        401: f"Check the key, and name its variable with {option('api_key_env')}",
        403: "Check that the key may use this model",
        404: f"Check {option('model')} and {option('base_url')} (most end in /v1)",
        405: f"Check {option('base_url')} (most end in /v1)",
    }.get(status)


def refused_parameter(response: Response, sent: Collection[str]) -> str | None:
    """The field of the request that the response objects to, if the call may work without it."""
    body = response.body.lower()
    if response.status not in (400, 403, 422) or not _PARAMETER_REFUSED.search(body):
        return None
    if response.status == 403:
        return "logprobs" if "logprobs" in sent and "logprobs" in body else None
    if _LIMIT_REACHED.search(body):
        return None
    if "max_tokens" in sent and "max_completion_tokens" in body:
        return "max_tokens"
    # Temperature matters most: "temperature and top_p cannot both be set" should cost top_p.
    names = ("logprobs", "seed", "top_p", "temperature")
    return next((name for name in names if name in sent and name in body), None)


def _cause(body: str, secrets: Iterable[str]) -> tuple[str, Any]:
    """The error's message and code. Secrets are hidden after decoding, since JSON may escape them."""
    code = None
    try:
        found = json.loads(body)
        body = json.dumps(found, ensure_ascii=False)
        found = found[0] if isinstance(found, list) else found
        error = found.get("error") or found
        body = str(error["message"] if isinstance(error, dict) else error)
        code = error.get("code")
        # OpenRouter says only "Provider returned error", and passes the provider's own words on.
        body += f" ({error['metadata']['raw']})"
    except RecursionError:
        body = "JSON that is nested too deeply to read"
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    return " ".join(redact_text(body, secrets).split())[:400].rstrip(".") or "an empty response", code


def _wait(response: Response) -> float | None:
    """The seconds that the server asks for, in any of the ways that servers ask."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        value = response.headers.get(name, "").strip()
        if re.fullmatch(_NUMBER, value):
            return float(value) * unit
        with suppress(ValueError, OverflowError):
            return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    found = _WAIT_IN_BODY.search(response.body)
    parts = _DURATION.findall(found[1]) if found else []
    return sum(float(amount) * _SECONDS[unit.lower()] for amount, unit in parts) if parts else None
