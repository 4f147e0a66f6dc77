"""Running coroutines from plain code, also in a notebook."""

import asyncio
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

Result = TypeVar("Result")


class EventLoop:
    """One loop for any number of `run` calls, so that clients and their connections outlast each call."""

    def __enter__(self) -> Self:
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
