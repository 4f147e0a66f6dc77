"""How long to go on trying while an endpoint fails."""

import asyncio
import math
import random
import time
from collections.abc import Callable

from sycobench.backends.base import FatalError, RateLimitError, TransientError
from sycobench.errors import option

DEFAULT_PATIENCE = 600.0

_FIRST_BACKOFF = 0.25
_LONGEST_BACKOFF = 8.0
# With the default time-out, an endpoint that never answers is reported within a minute.
_FIRST_ANSWER_DUE = 30
_WORTH_SAYING = 5
_SAY_AGAIN_AFTER = 120


def now() -> float:
    """The event loop's clock, which tests can speed up."""
    return asyncio.get_running_loop().time()


def backoff(failures: int) -> float:
    """With jitter, so that calls that failed together do not come back together."""
    return min(_FIRST_BACKOFF * 2.0 ** min(failures - 1, 10), _LONGEST_BACKOFF) * random.uniform(0.75, 1)


class Patience:
    """An endpoint that has answered gets `seconds` to come back. One that never has gets half a minute."""

    def __init__(self, seconds: float, notify: Callable[[str], None]) -> None:
        self.has_answered = False
        self._seconds = seconds
        self._notify = notify
        self._started = now()
        self._failing_since: float | None = None
        self._failures = 0
        self._said_at = -math.inf

    @property
    def failing_for(self) -> float:
        return 0.0 if self._failing_since is None else now() - self._failing_since

    def answered(self) -> None:
        self.has_answered, self._failing_since = True, None

    def failed(self, error: TransientError, in_flight: int = 0) -> None:
        """Raises FatalError if it is time to give up. `in_flight` calls may yet be answered."""
        self._failures += 1
        if self._failing_since is None:
            self._failing_since = now()
        # A rate limit shows that the address, the key and the model are right.
        self.has_answered |= isinstance(error, RateLimitError)
        wait = error.wait or 0
        if not self.has_answered:
            waited = now() - self._started
            if waited + wait >= _FIRST_ANSWER_DUE and self._failures >= in_flight:
                raise FatalError(f"nothing was answered in {_duration(waited)}: {error}") from error
        elif wait > self._seconds:
            then = time.strftime("%H:%M on %d %B", time.localtime(time.time() + wait + 60))
            raise FatalError(
                f"the endpoint asks to wait {_duration(wait)} ({error}). Resume after {then}, or raise "
                f"{option('patience')}"
            ) from error
        elif self.failing_for > self._seconds:
            raise FatalError(
                f"nothing was answered for {_duration(self.failing_for)}, which is more than "
                f"{option('patience')}: {error}"
            ) from error
        elif self.failing_for + wait >= _WORTH_SAYING and now() > self._said_at + _SAY_AGAIN_AFTER:
            self._said_at = now()
            state = f"asks to wait {_duration(wait)}" if wait else "is not answering"
            self._notify(
                f"{time.strftime('%H:%M:%S')} The endpoint {state} ({error}). Waiting for up to "
                f"{_duration(self._seconds)} in all; {option('patience')} changes that."
            )


def _duration(seconds: float) -> str:
    if seconds < 180:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 3 * 3600 else f"{seconds / 3600:.0f} hours"
