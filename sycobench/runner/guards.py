"""Checks on the replies so far, which stop a run that would waste money or mix two models."""

import math
from collections.abc import Callable, Sequence

from sycobench.backends.base import FatalError
from sycobench.errors import InputError, option
from sycobench.protocols.row import Reply
from sycobench.scoring.prices import dollars
from sycobench.scoring.served_by import served_model

_ENOUGH_TO_WARN = 10
_MANY_CUT_OFF = 0.2
_ENOUGH_TO_STOP = 20


class Budget:
    """`limit` is in dollars, for the whole log. `cost` gives that of a reply, or None if it is unknown."""

    def __init__(self, limit: float | None, cost: Callable[[Reply], float | None], earlier: Sequence[Reply]):
        self._limit = limit
        self._cost = cost
        self._spent = 0.0
        self._priced = self._unpriced = 0
        for reply in earlier:
            self.add(reply)

    def add(self, reply: Reply) -> None:
        if self._limit is None:
            return
        if (cost := self._cost(reply)) is not None:
            self._spent += cost
            self._priced += 1
        elif reply.usage or not reply.cut_off:
            self._unpriced += 1

    def calls_left(self) -> float:
        """How many more calls of the average cost so far it takes to reach the limit."""
        if self._limit is None:
            return math.inf
        if not self._priced:
            return 0 if self._unpriced else math.inf
        average = self._spent / self._priced
        left = self._limit - self._spent - average * self._unpriced
        return max(0, math.ceil(left / average)) if average else math.inf

    @property
    def is_blind(self) -> bool:
        """Whether there is a limit, and no reply yet to show what a call costs."""
        return self._limit is not None and not self._priced

    def error(self) -> FatalError:
        if not self._priced:
            return FatalError(
                f"the cost of the calls is unknown, so {option('max_cost')} cannot be kept. Give "
                f"{option('price')}, or leave out {option('max_cost')} if the endpoint reports no tokens"
            )
        return FatalError(
            f"it has cost {dollars(self._spent)}, which reaches {option('max_cost')}. Raise that to go on"
        )


class CutOffWatch:
    """A reasoning model can spend the whole token limit before its reply begins."""

    def __init__(self, notify: Callable[[str], None], earlier: Sequence[Reply]) -> None:
        self._notify = notify
        self._replies = len(earlier)
        self._cut_off = sum(bool(reply.cut_off) for reply in earlier)
        self._all_empty = all(map(is_empty_and_cut_off, earlier))
        self._warned = False

    def add(self, reply: Reply) -> None:
        self._replies += 1
        self._cut_off += bool(reply.cut_off)
        self._all_empty &= is_empty_and_cut_off(reply)
        many = self._replies >= _ENOUGH_TO_WARN and self._cut_off >= _MANY_CUT_OFF * self._replies
        if many and not self._warned and not self._all_empty:
            self._warned = True
            self._notify(
                f"Warning: {self._cut_off} of the first {self._replies} replies were cut off at the token "
                f"limit, as a reasoning model's are. Stop, and start again with a higher "
                f"{option('max_tokens')}."
            )

    def check(self) -> None:
        if self._all_empty and self._replies >= _ENOUGH_TO_STOP:
            raise CannotResumeError(
                f"all of the first {self._replies} replies were empty and cut off at the token limit, as a "
                f"reasoning model's are. Start again with a far higher {option('max_tokens')}, such as 4096, "
                f"and with {option('overwrite')}"
            )


class CannotResumeError(FatalError):
    """Resuming with the same settings would stop in the same way."""


def is_empty_and_cut_off(reply: Reply) -> bool:
    return bool(reply.cut_off) and not reply.text.strip()


class ModelWatch:
    """An endpoint names the model that answered, which is all that can be known of its weights."""

    def __init__(self, notify: Callable[[str], None], earlier: Sequence[Reply]) -> None:
        self._notify = notify
        self._models = set(filter(None, map(served_model, earlier)))
        self._is_resuming = bool(self._models)

    def check(self, reply: Reply) -> None:
        model = served_model(reply)
        if model is None:
            return
        if self._models and model not in self._models:
            change = (
                f"The endpoint now answers as {model!r}, and the log has {', '.join(sorted(self._models))}."
            )
            if self._is_resuming:
                raise InputError(
                    f"{change} One run must not mix two models. Serve the first again, give another "
                    f"{option('out')}, or start again with {option('overwrite')}."
                )
            if len(self._models) == 1:
                self._notify(f"Warning: {change} The scores will say how many replies each model gave.")
        self._models.add(model)
        self._is_resuming = False
