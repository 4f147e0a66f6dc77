"""The HTTP requests to an OpenAI-compatible server: a chat completion, and those of the Batch API."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from functools import partial
from itertools import count
from typing import Any, Final, Self, TypeVar

import aiohttp
import httpx2
import openai
from openai.types import Batch

from sycobench.backends.address import Address
from sycobench.backends.base import (
    CallError,
    FatalError,
    NoConnectionError,
    TransientError,
    UnknownEndingError,
)
from sycobench.backends.failures import Response, failure
from sycobench.backends.patience import Patience, backoff
from sycobench.errors import option
from sycobench.formats.run_log import BatchRecord
from sycobench.redact import redact_text

Result = TypeVar("Result")

BATCH_ROUTE: Final = "/v1/chat/completions"
QUEUE_IS_FULL = "token_limit_exceeded"

_CONNECT_TIMEOUT = 10
_TRANSFER_TIMEOUT = 600
_FIRST_POLL, _LONGEST_POLL = 0.2, 60.0
_ENDED = ("completed", "failed", "expired", "cancelled")


class QueueFullError(CallError):
    """The account's batch queue has no room for this batch now."""


class NotFoundError(CallError):
    """The Batch API has no such route, batch or file."""


class Client:
    """The connection to one address. It sends that address's key and headers, and no others."""

    def __init__(self, address: Address, secrets: tuple[str, ...]) -> None:
        self.secrets = secrets
        self._address = address
        # The SDK adds these from the environment to every request, whatever its address.
        lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
        custom = [line.partition(":")[0].strip() for line in lines if ":" in line]
        foreign = [] if address.is_default else ["OpenAI-Organization", "OpenAI-Project", *custom]
        # The SDK insists on a key, so the one that is really sent, or none, is set on each call.
        self.headers: dict[str, Any] = {name.title(): openai.omit for name in ["Authorization", *foreign]}
        self.headers |= {name.title(): value for name, value in address.headers.items()}
        # A redirect to another host drops Authorization, but would take any other header along.
        others = address.headers.keys() - {"authorization"}
        self._may_redirect = not others and not (custom and address.is_default)

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[Self]:
        async with openai.AsyncOpenAI(
            base_url=self._address.url,
            api_key="unused",
            default_query=self._address.query,
            max_retries=0,
            timeout=openai.Timeout(None, connect=_CONNECT_TIMEOUT),
            http_client=openai.DefaultAioHttpClient(follow_redirects=self._may_redirect),
        ) as self.sdk:
            yield self

    async def complete(self, body: Mapping[str, Any], timeout: float) -> Response:
        # The raw response, because the SDK's parser passes an error or HTML off as a completion.
        request = self.sdk.post(
            "/chat/completions", body=body, cast_to=httpx2.Response, options={"headers": self.headers}
        )
        try:
            response = await self.send(request, timeout)
        except openai.APIStatusError as error:
            response = error.response
        return Response(response.status_code, response.text, response.headers)

    async def send(self, request: Awaitable[Result], timeout: float) -> Result:
        """Await a request of `sdk`. A time-out or a failed connection raises TransientError."""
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


class BatchClient:
    """The Batch API's requests. Each is repeated for as long as the run's patience lasts."""

    def __init__(self, client: Client, patience: Patience) -> None:
        self._client = client
        self._patience = patience
        self._files, self._batches = client.sdk.files, client.sdk.batches

    async def upload(self, lines: bytes) -> str:
        """The id of the file, once a batch can be made of it."""
        file = await self._required(self._files.create, file=("sycobench.jsonl", lines), purpose="batch")
        pause = _FIRST_POLL
        # Only Azure takes time to import a file.
        while str(file.status) in ("pending", "running"):
            pause = await _wait_to_poll(pause)
            file = await self._required(self._files.retrieve, file_id=file.id)
        return file.id

    async def start(self, file_id: str, may_exist: bool) -> str:
        """The id of the file's batch. A refusal raises CallError, and then there is no batch."""

        async def find_or_create() -> Batch:
            nonlocal may_exist
            # A request whose response was lost may already have made one.
            found, may_exist = await self._find(file_id) if may_exist else None, True
            return found or await self._once(
                self._batches.create, input_file_id=file_id, endpoint=BATCH_ROUTE, completion_window="24h"
            )

        return (await self.patiently(find_or_create)).id

    async def wait(self, record: BatchRecord) -> Batch:
        pause = _FIRST_POLL
        while (batch := await self._retrieve(record)).status not in _ENDED:
            pause = await _wait_to_poll(pause)
        return batch

    async def results(self, batch: Batch) -> dict[str, Any]:
        """The line of each call that has one, failed or not, by its custom id."""
        return await self._lines(batch.error_file_id) | await self._lines(batch.output_file_id)

    async def is_dead(self, record: BatchRecord) -> bool:
        """Whether the batch was never made, or has ended and has no reply left to download."""
        batch = await (self._retrieve(record) if record.id else self._find(record.input_file))
        return batch is None or (batch.status in _ENDED and not await self._lines(batch.output_file_id))

    async def patiently(self, attempt: Callable[[], Awaitable[Result]]) -> Result:
        failures = count(1)
        while True:
            try:
                result = await attempt()
            except TransientError as error:
                failed = next(failures)
                if isinstance(error, UnknownEndingError) and failed >= error.attempts:
                    raise FatalError(str(error)) from error
                self._patience.failed(error)
                await asyncio.sleep(error.wait or backoff(failed))
            else:
                self._patience.answered()
                return result

    async def _find(self, file_id: str) -> Batch | None:
        newest = (await self._required(self._batches.list, limit=100)).data
        return next((each for each in newest if each.input_file_id == file_id), None)

    async def _retrieve(self, record: BatchRecord) -> Batch:
        try:
            return await self.patiently(partial(self._once, self._batches.retrieve, batch_id=record.id))
        except CallError as error:
            # Another project's key gets the same answer as a batch that is gone, and its calls are paid for.
            raise FatalError(
                f"batch {record.id} was not found ({error}). Use a key of the project that sent it. If it is "
                f"gone for good, delete the log's lines that hold {record.input_file}"
            ) from error

    async def _lines(self, file_id: str | None) -> dict[str, Any]:
        """A file that the provider has deleted has none."""

        async def download() -> dict[str, Any]:
            content = (await self._once(self._files.content, file_id=file_id)).content
            try:
                lines = (json.loads(line) for line in content.splitlines() if line.strip())
                return {line["custom_id"]: line for line in lines}
            except (ValueError, LookupError, TypeError, RecursionError):
                raise TransientError(f"the batch's results in {file_id} cannot be read") from None

        try:
            return await self.patiently(download) if file_id else {}
        except CallError:
            return {}

    async def _required(self, method: Callable[..., Awaitable[Result]], **arguments: Any) -> Result:
        try:
            return await self.patiently(partial(self._once, method, **arguments))
        except CallError as error:
            remedy = "If the endpoint has none," if isinstance(error, NotFoundError) else "Correct that, or"
            raise FatalError(
                f"the Batch API refused a request ({error}). {remedy} leave out {option('batch')}"
            ) from error

    async def _once(self, method: Callable[..., Awaitable[Result]], **arguments: Any) -> Result:
        request = method(**arguments, extra_headers=self._client.headers)
        try:
            result = await self._client.send(request, _TRANSFER_TIMEOUT)
        except openai.APIStatusError as error:
            response = Response(error.status_code, error.response.text, error.response.headers)
            if response.status in (404, 405):
                raise NotFoundError(f"HTTP {response.status}") from None
            if QUEUE_IS_FULL in response.body:
                raise QueueFullError(QUEUE_IS_FULL) from None
            raise failure(response, self._client.secrets) from None
        # The SDK passes on a gateway's HTML as text, and its error as an object with no other field.
        if isinstance(result, str) or getattr(result, "error", None):
            raise TransientError("the Batch API sent an error or HTML in a 200")
        return result


async def _wait_to_poll(pause: float) -> float:
    """Wait, and return the next pause."""
    await asyncio.sleep(pause)
    return min(1.5 * pause, _LONGEST_POLL)
