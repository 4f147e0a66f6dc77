"""Metrics as formulas over counts. The same formula serves totals, resamples and permutations."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# For each count, an array with an entry for each row or each group of rows.
Counts = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Rate:
    """A sum of counts over a sum of counts. `undefined` says why the second might be empty."""

    label: str
    meaning: str
    higher_is_better: bool
    hits: tuple[str, ...]
    out_of: tuple[str, ...]
    undefined: str = "there are no rows"

    lowest = 0.0

    @property
    def uses(self) -> set[str]:
        return {*self.hits, *self.out_of}

    def numerator(self, counts: Mapping[str, Any]) -> Any:
        return sum(counts[name] for name in self.hits)

    def denominator(self, counts: Mapping[str, Any]) -> Any:
        return sum(counts[name] for name in self.out_of)

    def __call__(self, counts: Mapping[str, Any]) -> Any:
        """NaN where the denominator is empty."""
        with np.errstate(invalid="ignore"):
            return np.divide(self.numerator(counts), self.denominator(counts))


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

    def __call__(self, counts: Mapping[str, Any]) -> Any:
        return self.plus(counts) - self.minus(counts)


Metric = Rate | Gap


def number(value: Any) -> float | None:
    return None if np.isnan(value) else float(value)


def group_numbers(labels: Sequence[Hashable]) -> NDArray[np.intp]:
    """Each label's number, in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in labels], dtype=np.intp)


def by_group(counts: Counts, labels: Sequence[Hashable]) -> Counts:
    groups = group_numbers(labels)
    return {name: np.bincount(groups, weights=column) for name, column in counts.items()}


def select(counts: Counts, rows: Any) -> Counts:
    return {name: column[rows] for name, column in counts.items()}


def totals(counts: Counts) -> dict[str, int]:
    return {name: int(column.sum()) for name, column in counts.items()}
