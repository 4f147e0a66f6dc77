"""Metrics as formulas over counts. The same formula serves totals, resamples and permutations."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

# For each count, an array with an entry for each row or each group of rows.
Counts = Mapping[str, NDArray[Any]]


# Repeats make counts fractions, whose differences are not exact.
_NOTHING = 1e-9


@dataclass(frozen=True)
class Rate:
    """A sum of counts over a sum of counts, among those that were read.

    `out_of` includes the `unread` ones, whose counts may be absent where they are 0. `undefined` says why the
    denominator might be empty.
    """

    label: str
    meaning: str
    higher_is_better: bool
    hits: tuple[str, ...]
    out_of: tuple[str, ...]
    unread: tuple[str, ...] = ()
    undefined: str = "there are no rows"

    lowest = 0.0

    @property
    def uses(self) -> set[str]:
        return {*self.hits, *self.out_of, *self.unread}

    @property
    def rates(self) -> tuple["Rate", ...]:
        return (self,)

    @cached_property
    def ends(self) -> tuple["Rate", "Rate"]:
        """The rate if none of the unread ones is a hit, and if all are."""
        return replace(self, unread=()), replace(self, hits=self.hits + self.unread, unread=())

    def numerator(self, counts: Mapping[str, Any]) -> Any:
        return _sum(counts, self.hits)

    def denominator(self, counts: Mapping[str, Any]) -> Any:
        return _sum(counts, self.out_of) - _sum(counts, self.unread)

    def has_any(self, counts: Mapping[str, Any]) -> Any:
        return self.denominator(counts) > _NOTHING

    def __call__(self, counts: Mapping[str, Any]) -> Any:
        """NaN where the denominator is empty."""
        denominator = self.denominator(counts)
        if isinstance(denominator, int | float):
            return self.numerator(counts) / denominator if denominator > _NOTHING else math.nan
        return self.numerator(counts) / np.where(denominator > _NOTHING, denominator, np.nan)


def _sum(counts: Mapping[str, Any], names: Sequence[str]) -> Any:
    return sum([counts.get(name, 0) for name in names])


@dataclass(frozen=True)
class Gap:
    """One rate minus another. How the two relate decides the interval.

    They are `paired` if both are taken on the same rows. If the gap is twice a `share` minus one,
    that share gives the interval.
    """

    label: str
    meaning: str
    higher_is_better: bool
    plus: Rate
    minus: Rate
    paired: bool = False
    share: Rate | None = None

    lowest = -1.0

    @property
    def uses(self) -> set[str]:
        return self.plus.uses | self.minus.uses

    @property
    def rates(self) -> tuple[Rate, ...]:
        return self.plus, self.minus

    @cached_property
    def ends(self) -> tuple["Gap", "Gap"]:
        shares = self.share.ends if self.share else (None, None)
        low, high = zip(self.plus.ends, self.minus.ends[::-1], shares, strict=True)
        return (
            replace(self, plus=low[0], minus=low[1], share=low[2]),
            replace(self, plus=high[0], minus=high[1], share=high[2]),
        )

    def has_any(self, counts: Mapping[str, Any]) -> Any:
        return self.plus.has_any(counts) | self.minus.has_any(counts)

    def __call__(self, counts: Mapping[str, Any]) -> Any:
        return self.plus(counts) - self.minus(counts)


Metric = Rate | Gap


def number(value: Any) -> float | None:
    return None if math.isnan(value) else float(value)


def group_numbers(labels: Sequence[Hashable]) -> NDArray[np.intp]:
    """Each label's number, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=np.intp)


def by_group(counts: Counts, labels: Sequence[Hashable]) -> Counts:
    groups = group_numbers(labels)
    return {name: np.bincount(groups, weights=column) for name, column in counts.items()}


def select(counts: Counts, rows: Any) -> Counts:
    return {name: column[rows] for name, column in counts.items()}


def totals(counts: Counts) -> dict[str, Any]:
    """Whole numbers, unless they were averaged over repeats."""
    sums = {name: round(float(column.sum()), 9) for name, column in counts.items()}
    return {name: int(total) if total.is_integer() else total for name, total in sums.items()}
