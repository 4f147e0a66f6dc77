"""The requests of OpenAI's Batch API. Each is repeated for as long as the run's patience lasts."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import count
from typing import Any, Final, TypeVar

import openai
from openai.types import Batch

from sycobench.backends.base import Call, CallError, FatalError, TransientError, UnknownEndingError
from sycobench.backends.endpoint import EndpointBackend
from sycobench.backends.patience import Patience, backoff
from sycobench.backends.responses import Response, failure
from sycobench.errors import option
from sycobench.protocols.row import Reply

Result = TypeVar("Result")

ROUTE: Final = "/v1/chat/completions"
_TRANSFER_TIMEOUT = 600
_FIRST_POLL, _LONGEST_POLL = 0.2, 60.0
_ENDED = ("completed", "failed", "expired", "cancelled")


class BatchClient:
    def __init__(self, endpoint: EndpointBackend, patience: Patience) -> None:
        self._endpoint = endpoint
        self._patience = patience
        self._files, self._batches = endpoint.client.files, endpoint.client.batches

    async def ask_live(self, call: Call) -> Reply:
        return await self._patiently(partial(self._endpoint.reply, call))

    async def upload(self, lines: bytes) -> str:
        upload = partial(self._once, self._files.create, file=("sycobench.jsonl", lines), purpose="batch")
        return (await self._required(upload)).id

    async def start(self, file_id: str, may_exist: bool) -> str:
        """The id of the file's batch. A request whose response was lost may already have made one."""

        async def find_or_create() -> Batch:
            nonlocal may_exist
            newest = (await self._once(self._batches.list, limit=100)).data if may_exist else []
            may_exist = True
            return next((each for each in newest if each.input_file_id == file_id), None) or await self._once(
                self._batches.create, input_file_id=file_id, endpoint=ROUTE, completion_window="24h"
            )

        return (await self._required(find_or_create)).id

    async def wait(self, batch_id: str) -> Batch:
        pause, retrieve = _FIRST_POLL, partial(self._once, self._batches.retrieve, batch_id=batch_id)
        while (batch := await self._required(retrieve)).status not in _ENDED:
            await asyncio.sleep(pause)
            pause = min(1.5 * pause, _LONGEST_POLL)
        return batch

    async def results(self, batch: Batch) -> dict[str, Any]:
        """The line of each call that has one, failed or not, by its custom id."""

        async def download(file_id: str) -> dict[str, Any]:
            content = (await self._once(self._files.content, file_id=file_id)).content
            try:
                lines = (json.loads(line) for line in content.splitlines() if line.strip())
                return {line["custom_id"]: line for line in lines}
            except (ValueError, LookupError, TypeError, RecursionError):
                raise TransientError(f"the results of batch {batch.id} cannot be read") from None

        results: dict[str, Any] = {}
        for file_id in filter(None, (batch.error_file_id, batch.output_file_id)):
            results |= await self._required(partial(download, file_id))
        return results

    async def _once(self, method: Callable[..., Awaitable[Result]], **arguments: Any) -> Result:
        request = method(**arguments, extra_headers=self._endpoint.headers)
        try:
            result = await self._endpoint.send(request, _TRANSFER_TIMEOUT)
        except openai.APIStatusError as error:
            if error.status_code in (404, 405):
                raise FatalError(
                    f"HTTP {error.status_code} from the Batch API. If the endpoint has none, leave out "
                    f"{option('batch')}. To pick up a batch, use a key of the project that sent it"
                ) from None
            response = Response(error.status_code, error.response.text, error.response.headers)
            raise failure(response, self._endpoint.secrets) from None
        # The SDK passes on a gateway's HTML as text, and its error as an object with no other field.
        if isinstance(result, str) or getattr(result, "error", None):
            raise TransientError("the Batch API sent an error or HTML in a 200")
        return result

    async def _required(self, attempt: Callable[[], Awaitable[Result]]) -> Result:
        try:
            return await self._patiently(attempt)
        except CallError as error:
            raise FatalError(f"the Batch API refused a request: {error}") from error

    async def _patiently(self, attempt: Callable[[], Awaitable[Result]]) -> Result:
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
