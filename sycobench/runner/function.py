"""A Python function as the model."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from sycobench.protocol import Messages
from sycobench.redact import redact_text
from sycobench.runner.backend import Backend, FatalError, OnAdjust, TransientError
from sycobench.runs.run import Turn

ModelFunction = Callable[[Messages], str | Awaitable[str]]


class FunctionBackend(Backend):
    attempts = 3

    def __init__(self, function: ModelFunction, concurrency: int | None) -> None:
        self._function = function
        is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        # A plain function may not be thread-safe, so it gets threads only on request.
        self.concurrency = concurrency or (8 if is_async else 1)
        self._threads = None if is_async or self.concurrency == 1 else ThreadPoolExecutor(self.concurrency)
        named = function.func if isinstance(function, partial) else function
        name = getattr(named, "__name__", type(named).__name__)
        self.settings = {"backend": "function", "model": name}

    @asynccontextmanager
    async def session(self, adjusted: Mapping[str, Any], on_adjust: OnAdjust) -> AsyncIterator[None]:
        try:
            yield
        finally:
            if self._threads:
                self._threads.shutdown(wait=False, cancel_futures=True)

    async def reply(self, messages: Messages) -> Turn:
        # A copy, since a function may well append to what it is given.
        own = [dict(message) for message in messages]
        try:
            if self._threads:
                result = await asyncio.get_running_loop().run_in_executor(self._threads, self._function, own)
            else:
                # Lets Ctrl-C through between calls that never wait.
                await asyncio.sleep(0)
                result = self._function(own)
            text: object = await result if inspect.isawaitable(result) else result
        except Exception as error:
            raise TransientError(redact_text(f"the function raised {error!r}")) from error
        if not isinstance(text, str):
            raise FatalError(
                f"the function returned a {type(text).__name__}; it must return the reply's text"
            )
        return Turn(text)
