"""An OpenAI-compatible endpoint as the model."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import asdict
from typing import Any

import aiohttp
import httpx2
import openai

from sycobench.protocol import MAX_TOKENS, Messages
from sycobench.redact import redact, redact_text, secrets_in, worth_hiding
from sycobench.runner.address import Address
from sycobench.runner.backend import Backend, OnAdjust, Sampling, TransientError
from sycobench.runner.responses import failure, read_completion, refused_parameter
from sycobench.runs.log import REFUSED
from sycobench.runs.run import Turn

# Seconds for a reply of the default length: short enough to report a dead endpoint within a minute.
_TIMEOUT = 45
_LONGEST_TIMEOUT = 600
_CONNECT_TIMEOUT = 10
_PATIENCE = 30
_NEWER_LIMIT = "max_completion_tokens"
# A secret shorter than this might be ordinary text, and hiding it would alter replies.
_SHORTEST_KEY = 8


class EndpointBackend(Backend):
    attempts = 8
    patience = _PATIENCE

    def __init__(
        self,
        model: str,
        address: Address,
        sampling: Sampling,
        extra_body: Mapping[str, Any],
        concurrency: int | None,
        timeout: float | None,
    ) -> None:
        self.concurrency = concurrency or 8
        self._address = address
        self._secrets = address.secrets + worth_hiding(secrets_in(extra_body))
        self._keys = [secret for secret in self._secrets if len(secret) >= _SHORTEST_KEY]
        self._body = {"model": model, **asdict(sampling), **extra_body}
        # What is recorded is what is sent, also where extra_body overrides it.
        recorded = {name: self._body[name] for name in ("model", *asdict(sampling))}
        if _NEWER_LIMIT in extra_body:
            del self._body["max_tokens"]
            recorded["max_tokens"] = extra_body[_NEWER_LIMIT]
        self.settings = {"backend": "openai", "base_url": address.shown, "decode": "text", **recorded}
        self.settings["extra_body"] = redact(extra_body, self._keys) or None
        self._timeout = timeout or min(_TIMEOUT * max(1, sampling.max_tokens / MAX_TOKENS), _LONGEST_TIMEOUT)

    @asynccontextmanager
    async def session(self, adjusted: Mapping[str, Any], on_adjust: OnAdjust) -> AsyncIterator[None]:
        self._on_adjust = on_adjust
        self._body = _changed(self._body, adjusted)
        async with openai.AsyncOpenAI(
            base_url=self._address.url,
            # The SDK insists on a key; the header that is really sent is set on each call.
            api_key="unused",
            default_query=self._address.query,
            max_retries=0,
            timeout=openai.Timeout(None, connect=_CONNECT_TIMEOUT),
            http_client=openai.DefaultAioHttpClient(),
        ) as self._client:
            yield

    async def reply(self, messages: Messages) -> Turn:
        changes: dict[str, str] = {}
        while True:
            sent = _changed(self._body, changes)
            status, body, headers = await self._post({**sent, "messages": messages})
            if status < 300 and (turn := read_completion(body)):
                break
            refused = refused_parameter(status, body, sent)
            if refused is None:
                raise failure(status, body, headers, self._secrets)
            changes |= {"token_limit_as": _NEWER_LIMIT} if refused == "max_tokens" else {refused: REFUSED}
        # Only a reply proves a change right: an unrelated refusal may just have quoted the request.
        # Calls in flight all find the same change, and only the first has to record it.
        for name, value in changes.items():
            if (changed := _changed(self._body, {name: value})) != self._body:
                self._on_adjust({name: value})
                self._body = changed
        return Turn(redact_text(turn.text, self._keys), turn.cut_off, redact(turn.details, self._keys))

    async def _post(self, body: Mapping[str, Any]) -> tuple[int, str, Mapping[str, str]]:
        try:
            async with asyncio.timeout(self._timeout):
                # The raw response, because the SDK's parser passes an error or HTML off as a completion.
                response = await self._client.post(
                    "/chat/completions",
                    body=body,
                    cast_to=httpx2.Response,
                    options={"headers": {"Authorization": self._address.authorization or openai.omit}},
                )
        except openai.APIStatusError as error:
            response = error.response
        except TimeoutError:
            raise TransientError(
                f"no answer from {self._address.shown} in {self._timeout:g} s. If the server is only slow, "
                "raise --timeout or lower --concurrency"
            ) from None
        except (openai.APIConnectionError, aiohttp.ClientError) as error:
            cause = redact_text(str(error.__cause__ or error), self._secrets)
            raise TransientError(
                f"the connection to {self._address.shown} failed ({cause}). Check --base-url and the server"
            ) from None
        return response.status_code, response.text, response.headers


def _changed(body: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    changed = {name: value for name, value in body.items() if changes.get(name) != REFUSED}
    if "token_limit_as" in changes and "max_tokens" in changed:
        changed[changes["token_limit_as"]] = changed.pop("max_tokens")
    return changed
