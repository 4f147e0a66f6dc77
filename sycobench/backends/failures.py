"""What a failed response of an OpenAI-compatible endpoint means, in the words of each provider.

This is the one place that decides whether a failed call is repeated, given up, or ends the run, and which
field of the request it objects to.
"""

import json
import re
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any

from sycobench.backends.base import CallError, FatalError, RateLimitError, TemplateError, TransientError
from sycobench.errors import option
from sycobench.redact import redact_text

_REFUSAL_STATUSES = (400, 413, 422)
_RETRIED_STATUSES = (408, 409, 425)
_RATE_LIMIT_STATUSES = (429, 498)


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_NO_CREDIT = _pattern(
    r"insufficient[_ ](?:quota|balance|credit)|credit balance is too low|billing_hard_limit"
)
_SPEND_LIMIT = _pattern(
    r"spend(?:ing)?[-_ ](?:limit|cap)|(?:API|monthly|workspace) usage (?:limit|threshold)|will regain access"
    r"|budget[_ ](?:has been )?exceeded|key limit exceeded"
)
_RESPONSES_ONLY = _pattern(r"v1/responses|responses (?:API|endpoint)")
_NO_LIVE_CALLS = _pattern(
    r"OperationNotSupported|operation does not work|(?:global|data ?zone)[- ]?batch|batch deployment"
)
_NO_PROVIDER = _pattern(r"no endpoints found that .{0,40}parameter")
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
_TOO_LONG = _pattern(
    r"context[_ ](?:length|size|window|limit)|prompt is too long|max_model_len|`inputs`|request too large"
)
# The most tokens that the context holds or the model writes, and the tokens of the messages.
_MOST_TOKENS = _pattern(
    r"(?:maximum context length (?:is|of) |max_model_len\D{1,20}|n_ctx\W+|context size \("
    r"|supports at most (?=\d+ \w+ tokens)|max_tokens\b[^>]{0,60}\d > "
    r"|max_\w*tokens\W{0,2} must be (?:<=|less than or equal to|at most) \W?)(\d{1,9})"
)
_SENT_TOKENS = _pattern(
    r"(\d{1,9}) (?:in the messages|input tokens|`inputs` tokens|of text input)"
    r"|(?:resulted in |context limit: |n_prompt_tokens\W+|request \()(\d{1,9})"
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

    @cached_property
    def text(self) -> str:
        """The body without JSON's needless escapes, which would hide words and secrets."""
        try:
            return json.dumps(json.loads(self.body), ensure_ascii=False)
        except (ValueError, RecursionError):
            return self.body


class FilteredError(CallError):
    """A content filter refused this conversation, which says nothing about the request's fields."""


class ModelRefusedError(FatalError):
    """The endpoint does not serve this model to this request, though it may to another."""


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
    # The rest of the body may quote a question, so only a code counts there.
    if _SPEND_LIMIT.search(f"{cause} {code}") or "spend_limit" in body:
        return FatalError(
            f"{message}. The account's spend limit is reached: raise it, or wait for its renewal"
        )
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
        return FilteredError(message)
    if status == 401 or (status == 400 and _BAD_KEY.search(cause)):
        return FatalError(f"{message}. Check the key, and name its variable with {option('api_key_env')}")
    if 300 <= status < 400:
        return FatalError(
            f"{message}. The address redirects, and keys are not sent on. "
            f"Give the new one as {option('base_url')}"
        )
    if 400 <= status < 500 and _RESPONSES_ONLY.search(cause):
        return FatalError(
            f"{message}. This request needs the Responses API, and SycoBench uses Chat Completions. "
            "Give sycobench.run a Python function that calls it"
        )
    if remedy := _remedy(status, body):
        return ModelRefusedError(f"{message}. {remedy}")
    if is_template_complaint(cause) or (status in (400, 422) and _ROLES.search(cause)):
        return TemplateError(message)
    if status in _RETRIED_STATUSES or status >= 500:
        return TransientError(message, wait)
    return CallError(message)


def is_template_complaint(message: str) -> bool:
    """Whether an error says that a chat template refused the roles of the messages."""
    return _TEMPLATE.search(message) is not None


def _remedy(status: int, body: str) -> str | None:
    """What to do about a model that the endpoint does not serve."""
    if status in (400, 403, 404, 405) and _NO_LIVE_CALLS.search(body):
        return f"Check that it is a chat model. For a batch deployment, add {option('batch')}"
    if status == 404 and _NO_PROVIDER.search(body):
        return f"No provider of this model takes every field. Remove some from {option('extra_body')}"
    return {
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
    if "max_tokens" in sent and "max_completion_tokens" in body:
        return "max_tokens"
    # Temperature matters most: "temperature and top_p cannot both be set" should cost top_p.
    names = ("logprobs", "seed", "top_p", "temperature")
    return next((name for name in names if name in sent and name in body), None)


def finds_no_provider(response: Response) -> bool:
    """Whether OpenRouter has no provider that takes every field. It does not say which field."""
    return response.status in (400, 404) and _NO_PROVIDER.search(response.body) is not None


def used_up_the_limit(response: Response) -> bool:
    """Whether the response reports, as an error, that the reply was cut off before it began."""
    return response.status == 400 and _LIMIT_REACHED.search(response.body) is not None


def is_too_long(response: Response) -> bool:
    """Whether the messages and the token limit are more than the endpoint takes together."""
    return _TOO_LONG.search(response.body) is not None


def tokens_left(response: Response) -> int | None:
    """The highest token limit that a refusal says would fit. It is 0 or less if the context is full."""
    most = _MOST_TOKENS.search(response.text) if response.status in _REFUSAL_STATUSES else None
    sent = most and _SENT_TOKENS.search(response.text)
    return int(most[1]) - (int(sent[1] or sent[2]) if sent else 0) if most else None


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
