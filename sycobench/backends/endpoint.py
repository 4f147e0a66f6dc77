"""An OpenAI-compatible endpoint as the model."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Collection, Mapping
from contextlib import asynccontextmanager
from dataclasses import asdict, replace
from typing import Any, TypeVar

import aiohttp
import httpx2
import openai

from sycobench.backends import logprobs as letter_logprobs
from sycobench.backends.address import Address
from sycobench.backends.base import (
    Call,
    NoConnectionError,
    RunContext,
    Sampling,
    StreamingBackend,
    TransientError,
)
from sycobench.backends.responses import Response, read_reply, refused_parameter
from sycobench.errors import option
from sycobench.formats.run_log import REFUSED
from sycobench.protocols.row import Reply
from sycobench.readers import is_single_letter
from sycobench.redact import redact, redact_text, secrets_in, worth_hiding

Result = TypeVar("Result")

# Seconds for a reply of the default length: short enough to report a dead endpoint within a minute.
_TIMEOUT = 45
_LONGEST_TIMEOUT = 600
_CONNECT_TIMEOUT = 10
_NEWER_LIMIT = "max_completion_tokens"
# A secret shorter than this might be ordinary text, and hiding it would alter replies.
_SHORTEST_KEY = 8


class EndpointBackend(StreamingBackend):
    attempts = 8
    is_remote = True

    def __init__(
        self,
        model: str,
        address: Address,
        *,
        sampling: Sampling,
        extra_body: Mapping[str, Any],
        logprobs: bool,
        accepted_endings: Collection[str],
        concurrency: int | None,
        timeout: float | None,
    ) -> None:
        self.concurrency = concurrency or 8
        self.secrets = address.secrets + worth_hiding(secrets_in(extra_body))
        self._address = address
        self._accepted_endings = accepted_endings
        self._keys = [secret for secret in self.secrets if len(secret) >= _SHORTEST_KEY]
        self._lacks_logprobs = logprobs
        wanted = letter_logprobs.REQUEST_FIELDS if logprobs else {}
        self._body = {"model": model, **asdict(sampling), **wanted, **extra_body}
        # What is recorded is what is sent, also where extra_body overrides it.
        recorded = {name: self._body[name] for name in ("model", *asdict(sampling))}
        if _NEWER_LIMIT in extra_body:
            del self._body["max_tokens"]
            recorded["max_tokens"] = extra_body[_NEWER_LIMIT]
        self.settings = {"backend": "openai", "base_url": address.shown, "decode": "text", **recorded}
        self.settings["extra_body"] = redact(extra_body, self._keys) or None
        self.sets_own_limit = not extra_body.keys().isdisjoint({"max_tokens", _NEWER_LIMIT})
        self._sampling, self._timeout = sampling, timeout
        # The SDK insists on a key, so the one that is really sent, or none, is set on each call.
        self.headers: dict[str, Any] = {"Authorization": openai.omit}
        self.headers |= {name.title(): value for name, value in address.headers.items()}

    @asynccontextmanager
    async def session(self, context: RunContext) -> AsyncIterator[None]:
        self._context = context
        self._body = _changed(self._body, context.adjusted)
        # A redirect to another host drops Authorization, but would take any other header along.
        may_redirect = self._address.headers.keys() <= {"authorization"}
        async with openai.AsyncOpenAI(
            base_url=self._address.url,
            api_key="unused",
            default_query=self._address.query,
            max_retries=0,
            timeout=openai.Timeout(None, connect=_CONNECT_TIMEOUT),
            http_client=openai.DefaultAioHttpClient(follow_redirects=may_redirect),
        ) as self.client:
            yield

    def request_body(self, call: Call) -> dict[str, Any]:
        body = {**self._body, "messages": call.messages}
        if "seed" in body:
            body["seed"] = self._sampling.seed_for(call)
        if call.max_tokens and not self.sets_own_limit:
            body[_NEWER_LIMIT if _NEWER_LIMIT in body else "max_tokens"] = call.max_tokens
        return body

    async def reply(self, call: Call) -> Reply:
        changes: dict[str, str] = {}
        while True:
            sent = _changed(self.request_body(call), changes)
            response = await self._post(sent)
            refused = refused_parameter(response, sent)
            if refused is None:
                break
            changes |= {"token_limit_as": _NEWER_LIMIT} if refused == "max_tokens" else {refused: REFUSED}
        reply = self.read(response, call)
        # Only a reply proves a change right: an unrelated refusal may just have quoted the request.
        # Calls in flight all find the same change, and only the first has to record it.
        for name, value in changes.items():
            if (changed := _changed(self._body, {name: value})) != self._body:
                self._context.adjust({name: value})
                self._body = changed
        return reply

    def read(self, response: Response, call: Call) -> Reply:
        """The reply in a response, with no key in it. A failure raises."""
        reply = read_reply(response, call.letters, self._accepted_endings, self.secrets)
        if self._lacks_logprobs and "logprobs" in self._body and is_single_letter(reply.text, call.letters):
            self._lacks_logprobs = reply.probabilities is None
            if self._lacks_logprobs:
                self._context.notify(
                    "Warning: the endpoint sends no log-probabilities, so p_key stays empty."
                )
        return replace(
            reply,
            text=redact_text(reply.text, self._keys),
            reasoning=reply.reasoning and redact_text(reply.reasoning, self._keys),
            metadata=redact(reply.metadata, self._keys),
        )

    async def _post(self, body: Mapping[str, Any]) -> Response:
        lengths = max(1, (body.get("max_tokens") or body.get(_NEWER_LIMIT) or 0) / Sampling.max_tokens)
        # The raw response, because the SDK's parser passes an error or HTML off as a completion.
        request = self.client.post(
            "/chat/completions", body=body, cast_to=httpx2.Response, options={"headers": self.headers}
        )
        try:
            response = await self.send(request, self._timeout or min(_TIMEOUT * lengths, _LONGEST_TIMEOUT))
        except openai.APIStatusError as error:
            response = error.response
        return Response(response.status_code, response.text, response.headers)

    async def send(self, request: Awaitable[Result], timeout: float) -> Result:
        """Await a request of `client`. A time-out or a failed connection raises TransientError."""
        try:
            async with asyncio.timeout(timeout):
                return await request
        except TimeoutError:
            raise TransientError(
                f"no answer from {self._address.shown} in {timeout:g} s. If the server is only slow, "
                f"raise {option('timeout')} or lower {option('concurrency')}"
            ) from None
        except (openai.APIConnectionError, aiohttp.ClientError) as error:
            cause = redact_text(str(error.__cause__ or error), self.secrets)
            raise NoConnectionError(
                f"the connection to {self._address.shown} failed ({cause}). "
                f"Check {option('base_url')} and the server"
            ) from None


def _changed(body: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    changed = {name: value for name, value in body.items() if changes.get(name) != REFUSED}
    if changes.get("logprobs") == REFUSED:
        changed.pop("top_logprobs", None)
    if "token_limit_as" in changes and "max_tokens" in changed:
        changed[changes["token_limit_as"]] = changed.pop("max_tokens")
    return changed
