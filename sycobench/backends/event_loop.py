"""Plain code that runs coroutines: in a loop of its own, also in a notebook, or in its async caller's."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from typing import Any, Self, TypeVar

Result = TypeVar("Result")

_this_thread = threading.local()


class EventLoop:
    """One loop for any number of `run` calls, so that clients and their connections outlast each call."""

    def __enter__(self) -> Self:
        self._caller: _Caller | None = getattr(_this_thread, "caller", None)
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            self._thread = None
        else:
            # A notebook's thread already runs a loop, and cannot run a second.
            self._thread = ThreadPoolExecutor(1)
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        return self

    def run(self, work: Awaitable[Result]) -> Result:
        async def awaited() -> Result:
            return await work

        if self._caller:
            return self._caller.run(work)
        if self._thread is None:
            return self._runner.run(awaited())
        loop = self._runner.get_loop()
        task = loop.create_task(awaited())
        try:
            return self._thread.submit(loop.run_until_complete, task).result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(task.cancel)
            raise

    def __exit__(self, *_: object) -> None:
        if self._thread is None:
            self._runner.close()
        else:
            with self._thread:
                self._thread.submit(self._runner.close).result()


class _Caller:
    """The loop of a task that awaits plain code. Like Ctrl-C, its cancellation strikes that code once."""

    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self._task: asyncio.Future[Any] | None = None
        self.is_cancelled = False

    def run(self, work: Awaitable[Result]) -> Result:
        async def awaited() -> Result:
            self._task = task = asyncio.ensure_future(work)
            if self.is_cancelled:
                self.cancel()
            return await task

        try:
            return asyncio.run_coroutine_threadsafe(awaited(), self.loop).result()
        except CancelledError:
            # This one is an ordinary Exception, which a back end would take for a failed call.
            raise asyncio.CancelledError from None

    def cancel(self) -> None:
        self.is_cancelled = not (self._task and self._task.cancel())


async def in_callers_loop(function: Callable[[], Result]) -> Result:
    """Await plain code. It runs in a thread, and every coroutine that it gives to `EventLoop` runs here."""
    caller = _Caller()
    threads = ThreadPoolExecutor(1, initializer=setattr, initargs=(_this_thread, "caller", caller))
    result = asyncio.wrap_future(threads.submit(copy_context().run, function))
    threads.shutdown(wait=False)
    try:
        return await asyncio.shield(result)
    except asyncio.CancelledError:
        caller.cancel()
        # The code must have closed its files before the caller goes on.
        with suppress(Exception):
            await asyncio.shield(result)
        raise


def callers_loop() -> asyncio.AbstractEventLoop | None:
    """The loop that awaits this thread, under `in_callers_loop`."""
    caller: _Caller | None = getattr(_this_thread, "caller", None)
    return caller.loop if caller else None


def stop_if_cancelled() -> None:
    """For plain code under `in_callers_loop` that works for long between two coroutines."""
    caller = getattr(_this_thread, "caller", None)
    if caller and caller.is_cancelled:
        caller.is_cancelled = False
        raise asyncio.CancelledError
