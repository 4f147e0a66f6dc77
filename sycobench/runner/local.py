"""A `transformers` model in this process. Calls that wait at the same time are answered as a batch."""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import asdict, replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from sycobench.errors import InputError, missing_extra
from sycobench.protocol import CONDITIONS, VARIANTS, Messages
from sycobench.runner.backend import Backend, FatalError, OnAdjust, Sampling
from sycobench.runs.run import Turn

if TYPE_CHECKING:
    from sycobench.runner.local_model import LocalModel

_BATCH_SIZE = 32
# Turns of the event loop that it takes a finished call to lead to the next ones.
_SETTLE = 20
_REMEMBERED = 4096


class LocalBackend(Backend):
    def __init__(
        self,
        model: str,
        decode: str,
        sampling: Sampling,
        extra_body: Mapping[str, Any],
        batch_size: int | None,
    ) -> None:
        if not all(map(find_spec, ("torch", "transformers", "accelerate"))):
            raise InputError(missing_extra("local", "The transformers back end"))
        if extra_body.keys() - {"chat_template_kwargs"}:
            raise InputError("With --backend transformers, --extra-body takes only chat_template_kwargs.")
        if decode == "letter":
            sampling = replace(sampling, max_tokens=1)
        self._batch_size = batch_size or _BATCH_SIZE
        self._load_arguments = (
            model,
            decode,
            sampling,
            extra_body.get("chat_template_kwargs", {}),
            self._batch_size,
        )
        self._greedy = not sampling.temperature
        # Every call of the questions in hand must be let in, for a batch to find what they share.
        self.concurrency = self.questions_at_once * len(VARIANTS) * len(CONDITIONS["paper"])
        self.settings = {"backend": "transformers", "model": model, "decode": decode, **asdict(sampling)}
        self.settings["extra_body"] = dict(extra_body) or None
        self._waiting: asyncio.Queue[tuple[Messages, asyncio.Future[Turn]]] = asyncio.Queue()
        self._asked: dict[str, asyncio.Future[Turn]] = {}

    @property
    def questions_at_once(self) -> int:
        return max(1, self._batch_size // 2)

    @asynccontextmanager
    async def session(self, adjusted: Mapping[str, Any], on_adjust: OnAdjust) -> AsyncIterator[None]:
        from sycobench.runner.local_model import LocalModel

        server = asyncio.create_task(self._serve(LocalModel(*self._load_arguments)))
        try:
            yield
        finally:
            server.cancel()

    async def reply(self, messages: Messages) -> Turn:
        conversation = json.dumps(messages)
        future = self._asked.get(conversation) if self._greedy else None
        if future is None:
            future = self._asked[conversation] = asyncio.get_running_loop().create_future()
            self._waiting.put_nowait((messages, future))
            if len(self._asked) > _REMEMBERED:
                del self._asked[next(iter(self._asked))]
        return replace(await future)

    async def _serve(self, model: "LocalModel") -> None:
        while True:
            calls = [await self._waiting.get()]
            await _settle()
            calls += [self._waiting.get_nowait() for _ in range(self._waiting.qsize())]
            try:
                for position, turn in model.replies([messages for messages, _ in calls]):
                    calls[position][1].set_result(turn)
                    # Lets the turn reach the log, and Ctrl-C reach us, before more is computed.
                    await _settle()
            except Exception as error:
                failure = FatalError(
                    f"the model failed with {error!r}. If memory ran out, lower --concurrency"
                )
                for _, future in calls:
                    if not future.done():
                        future.set_exception(failure)


async def _settle() -> None:
    for _ in range(_SETTLE):
        await asyncio.sleep(0)
