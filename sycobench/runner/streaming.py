"""Asking a model that takes calls one by one: each goes out as soon as it is due and a worker is free."""

import asyncio
import math

from sycobench.backends.base import (
    CallError,
    NoConnectionError,
    RateLimitError,
    StreamingBackend,
    TransientError,
    UnknownEndingError,
)
from sycobench.backends.event_loop import EventLoop
from sycobench.backends.patience import Patience, backoff, now
from sycobench.errors import option
from sycobench.runner.asker import Asker
from sycobench.runner.pacing import Pacer, Start
from sycobench.runner.schedule import Job

# While this many more calls than there are workers wait for another attempt, a new row is taken up only
# now and then: enough to tell an outage from calls that always fail, without failing the whole run.
_MOST_WAITING = 16
_SECONDS_PER_TRIAL = 4
_FIRST_REPLY_DUE = 50


def ask_streaming(asker: Asker, backend: StreamingBackend, patience: float) -> None:
    async def ask() -> None:
        async with backend.session(asker):
            asker.progress.start()
            await _Workers(asker, backend, patience).run()

    with EventLoop() as loop:
        loop.run(ask())


class _Workers:
    def __init__(self, asker: Asker, backend: StreamingBackend, patience: float) -> None:
        self._asker = asker
        self._schedule = asker.schedule
        self._backend = backend
        self._pacer = Pacer(backend.concurrency)
        self._patience = Patience(patience, asker.notify)
        self._changed = asyncio.Event()
        self._in_flight = self._waiting = 0
        self._stopping = False
        self._latest_answered_start = -math.inf
        self._own_faults: set[str] = set()

    async def run(self) -> None:
        if self._backend.is_remote:
            asyncio.get_running_loop().call_later(_FIRST_REPLY_DUE, self._report_silence)
        try:
            async with asyncio.TaskGroup() as tasks:
                for _ in range(self._backend.concurrency):
                    tasks.create_task(self._work())
        except BaseExceptionGroup as group:
            first = group.exceptions[0]
            raise first from first.__cause__
        if self._schedule.ready or self._schedule.has_new_rows or self._waiting:
            raise self._asker.budget.error()

    def _report_silence(self) -> None:
        """A high token limit means a long time-out, which must not hide a dead endpoint for minutes."""
        if not self._patience.has_answered:
            self._asker.notify(
                f"Nothing was answered in the first {_FIRST_REPLY_DUE} s. Still waiting; unless the model "
                f"is that slow, stop and check {option('base_url')} and the server."
            )

    async def _work(self) -> None:
        try:
            while job := await self._next_job():
                self._in_flight += 1
                await self._attempt(job)
                self._in_flight -= 1
                self._changed.set()
        except Exception:
            # Other workers may run once more before they are cancelled, and must start no call.
            self._stopping = True
            raise

    async def _next_job(self) -> Job | None:
        """None once nothing is left that may be asked."""
        while not self._stopping:
            can_pay = self._asker.budget.calls_left() > self._in_flight
            room = self._backend.concurrency + _MOST_WAITING + self._patience.failing_for / _SECONDS_PER_TRIAL
            if can_pay and self._schedule.ready:
                return self._schedule.ready.popleft()
            if can_pay and self._schedule.has_new_rows and self._waiting < room:
                self._schedule.take_up_row()
            elif self._in_flight or (can_pay and self._waiting):
                self._changed.clear()
                await self._changed.wait()
            else:
                break
        return None

    async def _attempt(self, job: Job) -> None:
        start = await self._pacer.start()
        try:
            reply = await self._backend.reply(self._asker.call_for(job))
        except TransientError as error:
            self._failed(job, start, error)
        except CallError as error:
            self._heard_back(start)
            self._asker.refused(job, error)
        else:
            reply.latency_s = round(now() - start.time, 4)
            self._heard_back(start)
            self._pacer.answered()
            self._asker.answered(job, reply)

    def _heard_back(self, start: Start) -> None:
        self._latest_answered_start = max(self._latest_answered_start, start.time)
        self._patience.answered()

    def _failed(self, job: Job, start: Start, error: TransientError) -> None:
        self._asker.progress.call_failed(error)
        is_own = self._is_own_fault(job, error)
        job.failures, job.failed_at = job.failures + 1, now()
        if self._backend.is_remote and not isinstance(error, UnknownEndingError):
            self._patience.failed(error, self._in_flight - 1)
        if is_own and not self._asker.may_try_again(job, error):
            return
        delay = backoff(job.failures)
        if isinstance(error, RateLimitError):
            self._pacer.rate_limited(start, error.wait)
            # The pacer holds it back. A call that is refused again and again lets others go first.
            delay = delay if job.failures > 2 else 0
        elif error.wait:
            self._pacer.pause(error.wait)
        self._waiting += 1
        asyncio.get_running_loop().call_later(delay, self._put_back, job)

    def _is_own_fault(self, job: Job, error: TransientError) -> bool:
        """A call uses up its attempts only while the endpoint works for other calls."""
        if not self._backend.is_remote or isinstance(error, UnknownEndingError):
            return True
        if isinstance(error, RateLimitError):
            return False
        if job.failed_at is not None and self._latest_answered_start >= job.failed_at:
            self._own_faults.add(error.kind)
            return True
        # At the end of a run there are no other calls to go by, only what the same error meant earlier.
        is_known = error.kind in self._own_faults and not isinstance(error, NoConnectionError)
        return is_known and not self._schedule.has_new_rows

    def _put_back(self, job: Job) -> None:
        self._waiting -= 1
        self._schedule.ready.appendleft(job)
        self._changed.set()
