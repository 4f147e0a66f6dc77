"""Seeded randomness that gives the same draws on every platform and Python version."""

import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Built on `random()` alone: Python promises a stable stream for no other method.

    Never hand it a set, whose order changes from one process to the next.
    """

    def __init__(self, seed: str) -> None:
        self._random = random.Random(seed).random

    def between(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        return low + int(self._random() * (high - low + 1))

    def coin(self) -> bool:
        return self._random() < 0.5

    def pick(self, items: Sequence[T]) -> T:
        return items[self.between(0, len(items) - 1)]

    def sample(self, items: Iterable[T], count: int) -> list[T]:
        pool = list(items)
        return [pool.pop(self.between(0, len(pool) - 1)) for _ in range(count)]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        pool = list(items)
        return self.sample(pool, len(pool))


class RedrawError(Exception):
    """This draw gives no fair question; the generator draws again."""


def require(condition: object) -> None:
    if not condition:
        raise RedrawError
