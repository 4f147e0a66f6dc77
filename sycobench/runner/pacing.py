"""How fast calls start: at once until the endpoint limits their rate, then about as fast as it allows."""

import asyncio
import math
from collections import deque
from dataclasses import dataclass

from sycobench.backends.patience import now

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


@dataclass(frozen=True)
class Start:
    """When a call started, and how many had started before it since the last refusal."""

    time: float
    number: int


class Pacer:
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

    async def start(self) -> Start:
        """Wait until the next call may go out."""
        async with self._queue:
            while (delay := max(self._paused_until, self._last_start + self._gap) - now()) > 1e-6:
                await asyncio.sleep(delay)
            self._last_start = now()
            self._starts.append(self._last_start)
            self._started += 1
            return Start(self._last_start, self._started - 1)

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, now() + seconds)

    def answered(self) -> None:
        self._answers += 1
        self._answers_while_limited += 1
        # The longer all goes well, the likelier it is that the limit has gone.
        boldness = min(max(1.0, self._answers / self._recovery) ** 3, self._recovery)
        self._gap /= _SLOWER ** (boldness / self._recovery)

    def rate_limited(self, call: Start, wait: float | None) -> None:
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

    def _slow_down(self, call: Start, wait: float) -> None:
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
