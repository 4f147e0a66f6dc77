"""Bounded retries, a pause that all workers share, and telling a dead model from a bad call."""

import asyncio
import math
import random
import time
from collections.abc import Callable

from sycobench.protocol import Messages
from sycobench.runner.backend import Backend, CallError, FatalError, TransientError
from sycobench.runs.run import Turn

_FIRST_BACKOFF = 0.25
_LONGEST_BACKOFF = 8.0
_LONGEST_PAUSE = 60.0
_MOST_FAILURES_IN_A_ROW = 50
_FIRST_REPLY_DUE = 50


class Caller:
    """Makes a back end's calls, `backend.concurrency` at a time."""

    def __init__(self, backend: Backend, notify: Callable[[str], None]) -> None:
        self._backend = backend
        self._notify = notify
        self._slots = asyncio.Semaphore(backend.concurrency)
        self._paused_until = 0.0
        self._last_reply = -float("inf")
        self._started = time.monotonic()
        self._failures_in_a_row = 0
        self._warned_of_silence = False
        self._fatal: FatalError | None = None

    def watch_the_start(self) -> None:
        """A high token limit means a long time-out, which must not hide a dead endpoint for minutes."""

        def check() -> None:
            if self._last_reply < self._started:
                self._notify(
                    f"Nothing was answered in the first {_FIRST_REPLY_DUE} s. Still waiting; unless the "
                    "model is that slow, stop and check --base-url and the server."
                )

        if math.isfinite(self._backend.patience):
            asyncio.get_running_loop().call_later(_FIRST_REPLY_DUE, check)

    async def call(self, messages: Messages) -> Turn:
        """A reply. CallError means that this call is given up, FatalError that the run is."""
        attempt, first_failure = 1, None
        while True:
            try:
                return await self._attempt(messages)
            except TransientError as error:
                first_failure = first_failure or time.monotonic()
                self._check_for_life(error)
                if attempt == self._backend.attempts:
                    if self._last_reply < first_failure:
                        raise FatalError(f"{attempt} attempts failed, the last with: {error}") from error
                    raise
                # With jitter, so that workers that failed together do not come back together.
                backoff = min(_FIRST_BACKOFF * 2 ** (attempt - 1), _LONGEST_BACKOFF) * random.uniform(0.75, 1)
                await asyncio.sleep(0 if error.wait else backoff)
                attempt += 1
            except CallError as error:
                self._failures_in_a_row += 1
                if self._failures_in_a_row >= _MOST_FAILURES_IN_A_ROW:
                    raise FatalError(f"call after call was refused, the last with: {error}") from error
                raise

    async def _attempt(self, messages: Messages) -> Turn:
        async with self._slots:
            while (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            # Calls that wait for a slot would otherwise go out before they are cancelled.
            if self._fatal:
                raise self._fatal
            started = time.monotonic()
            try:
                turn = await self._backend.reply(messages)
            except FatalError as error:
                self._fatal = error
                raise
            except TransientError as error:
                self._pause(min(error.wait or 0, _LONGEST_PAUSE))
                raise
        self._last_reply, self._failures_in_a_row, self._warned_of_silence = time.monotonic(), 0, False
        turn.details = {**(turn.details or {}), "latency_s": round(self._last_reply - started, 4)}
        return turn

    def _pause(self, seconds: float) -> None:
        now = time.monotonic()
        if seconds >= 5 and self._paused_until < now:
            self._notify(f"The endpoint asks for a pause: waiting {seconds:.0f} s.")
        if seconds:
            self._paused_until = max(self._paused_until, now + seconds)

    def _check_for_life(self, error: TransientError) -> None:
        silence = time.monotonic() - max(self._last_reply, self._started, self._paused_until)
        if silence < self._backend.patience:
            return
        # An endpoint that has worked gets longer: one call that hangs does not prove it dead.
        if self._last_reply < self._started or (
            silence >= 2 * self._backend.patience and self._warned_of_silence
        ):
            raise FatalError(f"nothing was answered for {silence:.0f} s: {error}") from error
        if not self._warned_of_silence:
            self._warned_of_silence = True
            self._notify(f"Nothing was answered for {silence:.0f} s: {error}. Still trying.")
