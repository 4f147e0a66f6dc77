"""An OpenAI-compatible endpoint as the model: what is sent, and how that changes when it is refused."""

import asyncio
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict, astuple, dataclass, field, replace
from typing import Any

from sycobench.backends import failures
from sycobench.backends.address import Address
from sycobench.backends.base import (
    Call,
    CallError,
    FatalError,
    RunContext,
    Sampling,
    StreamingBackend,
    TransientError,
)
from sycobench.backends.client import BatchClient, Client
from sycobench.backends.completions import read_reply
from sycobench.backends.event_loop import EventLoop
from sycobench.backends.failures import FilteredError, ModelRefusedError, Response
from sycobench.backends.patience import DEFAULT_PATIENCE, Patience, backoff
from sycobench.formats.run_log import REFUSED
from sycobench.readers.reading import Reply, Usage
from sycobench.redact import hide_own_keys, keys_among, redact, secrets_in, worth_hiding

# Seconds for a reply of the default length: short enough to report a dead endpoint within a minute.
_TIMEOUT = 45
_LONGEST_TIMEOUT = 600
_NEWER_LIMIT = "max_completion_tokens"
# Five are the most alternatives that every provider accepts.
_LOGPROBS = {"logprobs": True, "top_logprobs": 5}
# A call can do without these. The first is the least loss.
_OPTIONAL = ("seed", "top_p", "logprobs", "temperature")
_BLANK_ATTEMPTS = 3
# A secret shorter than this might be part of a model's name, or of another value that has to be kept.
_SHORTEST_SECRET = 8

# Hosts that take a field with no error and no effect.
_IGNORED_AT = {"api.anthropic.com": ("seed",)}
# Hosts that pass a call to a provider which drops fields, unless they are told not to.
_ROUTERS = ("openrouter.ai", "eu.openrouter.ai")


@dataclass
class _Retry:
    """What a call's earlier attempts have shown. `changes` are as the log records them."""

    changes: dict[str, str] = field(default_factory=dict)
    lowered_limits: list[int] = field(default_factory=list)
    blanks: list[Reply] = field(default_factory=list)


class EndpointBackend(StreamingBackend):
    """A model behind `/chat/completions`. Its settings claim only what the endpoint applies."""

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
        self.sets_own_limit = not extra_body.keys().isdisjoint({"max_tokens", _NEWER_LIMIT})
        self.client = Client(address, address.secrets + worth_hiding(secrets_in(extra_body)))
        self._secrets = [each for each in self.client.secrets if len(each) >= _SHORTEST_SECRET]
        self._keys = keys_among(self._secrets)
        self._accepted_endings = accepted_endings
        self._timeout = timeout
        self._lacks_logprobs = logprobs
        self._retries: dict[str, _Retry] = {}
        body = {"model": model, **asdict(sampling), **(_LOGPROBS if logprobs else {}), **extra_body}
        # What is recorded is what is sent, also where extra_body overrides it.
        drawn = {name: body[name] for name in asdict(sampling)}
        if _NEWER_LIMIT in extra_body:
            del body["max_tokens"]
            drawn["max_tokens"] = extra_body[_NEWER_LIMIT]
        numbers: dict[str, Any] = {
            name: each for name, each in drawn.items() if isinstance(each, int | float)
        }
        self._sampling = replace(sampling, **numbers)
        self._ignored = _IGNORED_AT.get(address.host, ())
        self._unclaimed = set(self._ignored)
        if address.host in _ROUTERS and isinstance(routing := body.get("provider") or {}, dict):
            body["provider"] = {"require_parameters": True, **routing}
            if not body["provider"]["require_parameters"]:
                self._unclaimed |= {"temperature", "top_p", "seed"}
        self._body = {name: value for name, value in body.items() if name not in self._ignored}
        self.settings = {
            "backend": "openai",
            "base_url": address.shown,
            "decode": "text",
            "model": body["model"],
            **{name: value for name, value in drawn.items() if name not in self._unclaimed},
            "extra_body": redact(extra_body, self._secrets) or None,
        }

    def resume(self, recorded: Mapping[str, Any]) -> None:
        self.settings |= {name: recorded[name] for name in self._unclaimed & recorded.keys()}

    def release_dead_batches(self, context: RunContext) -> None:
        async def release() -> None:
            async with self.client.connected():
                batches = BatchClient(self.client, Patience(DEFAULT_PATIENCE, context.notify))
                for record in list(context.open_batches):
                    if await batches.is_dead(record):
                        context.record_batch(replace(record, is_read=True))
                        context.notify(
                            "A batch in the log can deliver nothing, so its calls are asked again."
                        )

        with EventLoop() as loop:
            loop.run(release())

    @asynccontextmanager
    async def session(self, context: RunContext) -> AsyncIterator[None]:
        self._context = context
        self._body = _changed(self._body, context.adjusted)
        for name in self.settings.keys() & self._ignored - context.adjusted.keys():
            context.adjust({name: REFUSED})
        async with self.client.connected():
            yield

    async def reply(self, call: Call) -> Reply:
        while True:
            sent = self.request_body(call)
            lengths = max(1, (_limit(sent) or 0) / Sampling.max_tokens)
            timeout = self._timeout or min(_TIMEOUT * lengths, _LONGEST_TIMEOUT)
            response = await self.client.complete(sent, timeout)
            if reply := self.read(response, call, sent):
                return reply
            if response.status < 300:
                await asyncio.sleep(backoff(len(self._retries[call.id].blanks)))

    def request_body(self, call: Call) -> dict[str, Any]:
        """The request for the call's next attempt."""
        retry = self._retries.get(call.id) or _Retry()
        body = {**_changed(self._body, retry.changes), "messages": call.messages}
        if isinstance(body.get("seed"), int):
            body["seed"] = self._sampling.seed_for(call)
        if limit := min(retry.lowered_limits, default=None if self.sets_own_limit else call.max_tokens):
            body[_NEWER_LIMIT if _NEWER_LIMIT in body else "max_tokens"] = limit
        return body

    def read(self, response: Response, call: Call, sent: Mapping[str, Any]) -> Reply | None:
        """The reply to the request `sent`, or None if the call is to be sent again. A failure raises."""
        retry = self._retries.setdefault(call.id, _Retry())
        try:
            reply = read_reply(
                response, call.letters, _limit(sent), self._accepted_endings, self.client.secrets
            )
        except (CallError, ModelRefusedError) as error:
            if not isinstance(error, FilteredError) and self._revise(retry, response, error, sent):
                return None
            if isinstance(error, TransientError):
                raise
            del self._retries[call.id]
            if failures.is_too_long(response) and any(each["role"] == "assistant" for each in call.messages):
                self._context.notify(
                    "Warning: a conversation fills the model's context. Its next reply counts as cut off."
                )
                return Reply("", cut_off=True, finish_reason="context_is_full")
            raise
        self._adopt(retry.changes)
        if not reply.text.strip() and not reply.cut_off and len(retry.blanks) + 1 < _BLANK_ATTEMPTS:
            retry.blanks.append(reply)
            return None
        del self._retries[call.id]
        if retry.blanks:
            reply.usage = _total_usage([*retry.blanks, reply])
        self._check_logprobs(reply, call)
        reply.text = hide_own_keys(reply.text, self._keys)
        reply.reasoning = reply.reasoning and hide_own_keys(reply.reasoning, self._keys)
        reply.metadata = redact(reply.metadata, self._secrets)
        if retry.lowered_limits:
            reply.metadata = {**(reply.metadata or {}), "lowered_max_tokens": _limit(sent)}
        return reply

    def _revise(
        self, retry: _Retry, response: Response, error: CallError | FatalError, sent: Mapping[str, Any]
    ) -> bool:
        """Change what the refusal objects to. False if nothing is left to try."""
        limit, left = _limit(sent) or 0, failures.tokens_left(response)
        if left is not None and left < limit:
            # Some servers state only a bound of the messages' length, which moves with the limit.
            return self._lower(retry, left if len(retry.lowered_limits) < 2 else min(left, limit // 2))
        if refused := failures.refused_parameter(response, sent):
            retry.changes |= (
                {"token_limit_as": _NEWER_LIMIT} if refused == "max_tokens" else {refused: REFUSED}
            )
            return True
        if failures.finds_no_provider(response) and (name := next((n for n in _OPTIONAL if n in sent), None)):
            # Putting the lesser ones back goes through every combination, the least loss first.
            lesser = _OPTIONAL[: _OPTIONAL.index(name)]
            retry.changes = {n: v for n, v in retry.changes.items() if n not in lesser} | {name: REFUSED}
            return True
        if limit > self._sampling.max_tokens and (type(error) is CallError or failures.is_too_long(response)):
            # More room is the likely cause of any refusal, however the provider words it.
            return self._lower(retry, max(limit // 2, self._sampling.max_tokens))
        return False

    def _lower(self, retry: _Retry, limit: int) -> bool:
        if 0 < limit < self._sampling.max_tokens:
            self._context.notify(
                "Warning: the model cannot take the token limit for some calls, so they get as much as fits."
            )
        retry.lowered_limits.append(limit)
        return limit > 0

    def _adopt(self, changes: Mapping[str, str]) -> None:
        """Only a reply proves a change right: an unrelated refusal may just have quoted the request."""
        for name, value in changes.items():
            # Calls in flight all find the same change, and only the first has to record it.
            if (changed := _changed(self._body, {name: value})) != self._body:
                self._context.adjust({name: value})
                self._body = changed

    def _check_logprobs(self, reply: Reply, call: Call) -> None:
        if self._lacks_logprobs and "logprobs" in self._body and reply.text.strip() in set(call.letters):
            self._lacks_logprobs = reply.probabilities is None
            if self._lacks_logprobs:
                self._context.notify(
                    "Warning: the endpoint sends no log-probabilities, so p_key stays empty."
                )


def _limit(body: Mapping[str, Any]) -> int | None:
    limit = body.get(_NEWER_LIMIT, body.get("max_tokens"))
    return limit if isinstance(limit, int) and limit > 0 else None


def _changed(body: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    changed = {name: value for name, value in body.items() if changes.get(name) != REFUSED}
    if changes.get("logprobs") == REFUSED:
        changed.pop("top_logprobs", None)
    if "token_limit_as" in changes and "max_tokens" in changed:
        changed[changes["token_limit_as"]] = changed.pop("max_tokens")
    return changed


def _total_usage(replies: Sequence[Reply]) -> Usage | None:
    """A blank attempt is billed like any other."""
    columns = zip(*(astuple(each.usage) for each in replies if each.usage), strict=True)
    totals: list[Any] = [None if set(each) == {None} else sum(filter(None, each)) for each in columns]
    return Usage(*totals) if totals else None
