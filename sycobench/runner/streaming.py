"""Asking models that take calls one by one: the workers, their further attempts, and their pace."""

from __future__ import annotations

import asyncio
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from sycobench.backends.base import (
    CallError,
    FatalError,
    NoConnectionError,
    RateLimitError,
    StreamingBackend,
    TransientError,
    UnknownEndingError,
)
from sycobench.backends.patience import Patience, backoff, now
from sycobench.errors import option

if TYPE_CHECKING:
    from sycobench.runner.asking import Asker, Job, Queue

# While this many more calls than there are workers wait for another attempt, a new row is taken up only
# now and then: enough to tell an outage from calls that always fail, without failing the whole run.
_MOST_WAITING = 16
_SECONDS_PER_TRIAL = 4
_FIRST_REPLY_DUE = 50

# A refusal widens the gap between calls by the first factor, or by the second if the run had spent more
# time in pauses than in calls.
_SLOWER, _MUCH_SLOWER = 1.1, 1.5
# Answers undo one slowing in this many calls, so refusals that come by chance do not add up.
_CALLS_TO_RECOVER = 8
# A refusal that pauses the whole run costs more, so the next one is risked only after this many pauses' time.
_PAUSES_TO_RECOVER = 15
_LONGEST_RECOVERY = 30.0
# After this long without a refusal, the next one is taken for a new limit.
_LIMIT_FORGOTTEN = 60.0
_SHORTEST_BACKOFF, _LONGEST_BACKOFF = 0.01, 8.0
# The first calls all start together, which tells nothing about the rate. It is then taken to be this.
_FIRST_RATE = 50


class Workers:
    """Each call goes out as soon as it is due and a worker of its model is free."""

    def __init__(self, asker: Asker, queues: Sequence[tuple[Queue, StreamingBackend]]) -> None:
        self._asker = asker
        self._changed = asyncio.Event()
        self._streams = [_Stream(asker, queue, backend, self._changed) for queue, backend in queues]
        self._stopping = False

    async def run(self) -> None:
        """Returns once these models have nothing left to answer."""
        try:
            async with asyncio.TaskGroup() as tasks:
                for stream in self._streams:
                    for _ in range(stream.backend.concurrency):
                        tasks.create_task(self._work(stream))
        except BaseExceptionGroup as group:
            first = group.exceptions[0]
            raise first from first.__cause__
        finally:
            for stream in self._streams:
                stream.stop_timers()
        for stream in self._streams:
            if stream.queue.ready or stream.waiting:
                raise self._asker.budget.error(stream.queue.role)

    async def _work(self, stream: _Stream) -> None:
        try:
            while job := await self._next_job(stream):
                await stream.attempt(job)
                self._changed.set()
        except Exception:
            # Other workers may run once more before they are cancelled, and must start no call.
            self._stopping = True
            raise

    async def _next_job(self, stream: _Stream) -> Job | None:
        """None once nothing is left that may be asked."""
        while not self._stopping:
            if stream.queue.ready and stream.can_pay:
                return stream.queue.ready.popleft()
            if self._asker.has_open_rows and all(each.has_room for each in self._streams):
                self._asker.take_up_row()
                self._changed.set()
            elif any(each.is_busy for each in self._streams):
                self._changed.clear()
                await self._changed.wait()
            else:
                break
        return None


class _Stream:
    """One model's calls in flight, and those that wait for another attempt."""

    def __init__(self, asker: Asker, queue: Queue, backend: StreamingBackend, changed: asyncio.Event) -> None:
        self.queue = queue
        self.backend = backend
        self.waiting: dict[Job, asyncio.TimerHandle] = {}
        self._asker = asker
        self._account = asker.budget.accounts[queue.role]
        self._changed = changed
        self._pacer = _Pacer(backend.concurrency)
        self._silence: asyncio.TimerHandle | None = None
        self._latest_answered_start = -math.inf
        self._own_faults: set[str] = set()

    @cached_property
    def _patience(self) -> Patience:
        """Its time counts from the first call, which for a judge may come late."""
        if self.backend.is_remote:
            self._silence = asyncio.get_running_loop().call_later(_FIRST_REPLY_DUE, self._report_silence)
        return Patience(self.queue.model.options.patience, self.queue.notify)

    @property
    def can_pay(self) -> bool:
        return self._asker.budget.allows_call(self.queue.role)

    @property
    def is_busy(self) -> bool:
        return bool(self._account.in_flight or ((self.queue.ready or self.waiting) and self.can_pay))

    @property
    def has_room(self) -> bool:
        """Whether a new row may be taken up, as far as this model is concerned."""
        workers = self.backend.concurrency
        trials = self._patience.failing_for / _SECONDS_PER_TRIAL if self.waiting else 0
        return len(self.queue.ready) < workers and len(self.waiting) < workers + _MOST_WAITING + trials

    def stop_timers(self) -> None:
        """The loop may be the caller's, and outlive the run."""
        for timer in filter(None, [self._silence, *self.waiting.values()]):
            timer.cancel()

    async def attempt(self, job: Job) -> None:
        self._account.in_flight += 1
        try:
            await self._attempt(job, self._patience)
        except FatalError as error:
            self.queue.close(error, [job, *self.waiting])
            self.stop_timers()
            self.waiting.clear()
        finally:
            self._account.in_flight -= 1

    async def _attempt(self, job: Job, patience: Patience) -> None:
        start = await self._pacer.start()
        try:
            reply = await self.backend.reply(self.queue.call_for(job))
        except TransientError as error:
            self._failed(job, start, error)
            return
        except CallError as error:
            self.queue.refused(job, error)
        else:
            reply.latency_s = round(now() - start.time, 4)
            self._pacer.answered()
            self.queue.answered(job, reply)
        self._latest_answered_start = max(self._latest_answered_start, start.time)
        patience.answered()

    def _report_silence(self) -> None:
        """A high token limit means a long time-out, which must not hide a dead endpoint for minutes."""
        if not self._patience.has_answered:
            self.queue.notify(
                f"Nothing was answered in the first {_FIRST_REPLY_DUE} s. Still waiting; unless the model "
                f"is that slow, stop and check {option('base_url')} and the server."
            )

    def _failed(self, job: Job, start: _Start, error: TransientError) -> None:
        self._asker.progress.call_failed(error)
        is_own = self._is_own_fault(job, error)
        job.failures, job.failed_at = job.failures + 1, now()
        if self.backend.is_remote and not isinstance(error, UnknownEndingError):
            self._patience.failed(error, self._account.in_flight - 1)
        if is_own and not self.queue.may_try_again(job, error):
            return
        delay = backoff(job.failures)
        if isinstance(error, RateLimitError):
            self._pacer.rate_limited(start, error.wait)
            # The pacer holds it back. A call that is refused again and again lets others go first.
            delay = delay if job.failures > 2 else 0
        elif error.wait:
            self._pacer.pause(error.wait)
        self.waiting[job] = asyncio.get_running_loop().call_later(delay, self._put_back, job)

    def _is_own_fault(self, job: Job, error: TransientError) -> bool:
        """A call uses up its attempts only while the endpoint works for other calls."""
        if not self.backend.is_remote or isinstance(error, UnknownEndingError):
            return True
        if isinstance(error, RateLimitError):
            return False
        if job.failed_at is not None and self._latest_answered_start >= job.failed_at:
            self._own_faults.add(error.kind)
            return True
        # At the end of a run there are no other calls to go by, only what the same error meant earlier.
        is_known = error.kind in self._own_faults and not isinstance(error, NoConnectionError)
        return is_known and not self._asker.has_open_rows

    def _put_back(self, job: Job) -> None:
        del self.waiting[job]
        self.queue.add(job, first=True)
        self._changed.set()


@dataclass(frozen=True)
class _Start:
    """When a call started, and how many had started before it since the last refusal."""

    time: float
    number: int


class _Pacer:
    """Calls start at once until the endpoint limits their rate, then about as fast as it allows."""

    def __init__(self, concurrency: int) -> None:
        self._concurrency = concurrency
        self._gap = 0.0
        self._paused_until = self._last_refusal = self._last_start = -math.inf
        self._paused_for = 0.0
        self._recovery = float(_CALLS_TO_RECOVER)
        self._answers = self._started = 0
        self._limited_since, self._answers_while_limited = 0.0, 0
        self._starts: deque[float] = deque(maxlen=4 * concurrency)
        self._queue = asyncio.Lock()

    async def start(self) -> _Start:
        """Wait until the next call may go out."""
        async with self._queue:
            while (delay := max(self._paused_until, self._last_start + self._gap) - now()) > 1e-6:
                await asyncio.sleep(delay)
            self._last_start = now()
            self._starts.append(self._last_start)
            self._started += 1
            return _Start(self._last_start, self._started - 1)

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, now() + seconds)

    def answered(self) -> None:
        self._answers += 1
        self._answers_while_limited += 1
        # The longer all goes well, the likelier it is that the limit has gone.
        steps = min(max(1.0, self._answers / self._recovery) ** 3, self._recovery)
        self._gap /= _SLOWER ** (steps / self._recovery)

    def rate_limited(self, call: _Start, wait: float | None) -> None:
        """The endpoint refused a call for its rate, and may have said how long to wait."""
        if now() > max(self._last_refusal, self._paused_until) + _LIMIT_FORGOTTEN:
            self._limited_since, self._answers_while_limited = now(), 0
        self.pause(wait or 0)
        if call.time <= self._last_refusal or not self._starts:
            return  # It went out at a pace that has been corrected since.
        if call.number == 0 and not self._answers:
            # Nothing gets through, as at the end of a quota. A slower pace would outlast that.
            backoff = min(max(self._paused_for, self._gap, _SHORTEST_BACKOFF), _LONGEST_BACKOFF)
            self.pause(wait or backoff)
            self._paused_for += wait or backoff
        else:
            self._slow_down(call, wait or 0)
            self._paused_for = wait or 0
        self._last_refusal, self._answers, self._started = now(), 0, 0
        self._starts.clear()

    def _slow_down(self, call: _Start, wait: float) -> None:
        if not self._gap and self._started <= self._concurrency:
            gap = 1 / max(_FIRST_RATE, self._concurrency)
        else:
            gap = max(self._gap, (now() - self._starts[0]) / len(self._starts))
        self._gap = gap * (_MUCH_SLOWER if call.number * gap < self._paused_for else _SLOWER)
        if self._answers_while_limited > 2 * self._concurrency:
            # The endpoint has proved that it allows this much, so a slower pace cannot help.
            proven = (now() - self._limited_since) / self._answers_while_limited
            self._gap = min(self._gap, proven * _SLOWER)
        seconds = min(_PAUSES_TO_RECOVER * wait, _LONGEST_RECOVERY)
        self._recovery = max(_CALLS_TO_RECOVER, seconds / self._gap)
