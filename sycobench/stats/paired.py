"""The paired difference between two runs: its interval and its permutation test, family by family."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sycobench.stats.intervals import jackknife_error, t_quantile
from sycobench.stats.rates import Counts, Metric, number

Test = TypeVar("Test")

ALPHA = 0.05
PERMUTATIONS = 9999
# A change of this many standard errors is found four times in five, at the 5% level.
_DETECTABLE = 2.8
_SWAPS_AT_ONCE = 2**20
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Change:
    """`difference` is `after` minus `before`. `detectable` is the least that this sample could show."""

    before: float | None
    after: float | None
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    detectable: float | None = None


@dataclass(frozen=True)
class PairedTest:
    """A change, with its standard error over the families that add to it."""

    change: Change
    error: float | None = None
    n_families: int = 0


def holm(p_values: Mapping[Test, float]) -> set[Test]:
    """The tests that stay significant under Holm's correction for making them all."""
    found: set[Test] = set()
    for test in sorted(p_values, key=lambda each: p_values[each]):
        if p_values[test] > ALPHA / (len(p_values) - len(found)):
            break
        found.add(test)
    return found


def paired_tests(
    metrics: Mapping[str, Metric], before: Counts, after: Counts, permutations: int = PERMUTATIONS
) -> dict[str, PairedTest]:
    """`before` and `after` hold the counts of the same families, in the same order.

    With no permutations there is no p-value.
    """
    if not permutations:
        return {name: _test(metric, before, after, None) for name, metric in metrics.items()}
    names = sorted(set().union(*(metric.uses for metric in metrics.values())))
    first, second = (np.stack([side[name] for name in names], axis=1) for side in (before, after))
    moved = np.concatenate([swaps @ (second - first) for swaps in _swaps(len(first), permutations)])
    permuted = [
        dict(zip(names, sums.T, strict=True)) for sums in (first.sum(0) + moved, second.sum(0) - moved)
    ]
    return {
        name: _test(metric, before, after, metric(permuted[1]) - metric(permuted[0]))
        for name, metric in metrics.items()
    }


def _swaps(n_families: int, permutations: int) -> Iterator[NDArray[np.float64]]:
    # The legacy generator, since NumPy keeps its stream the same from release to release.
    generator = np.random.RandomState(0)
    step = max(1, _SWAPS_AT_ONCE // n_families)
    for done in range(0, permutations, step):
        size = (min(step, permutations - done), n_families)
        yield generator.randint(0, 2, size, dtype=bool).astype(np.float64)


def _test(metric: Metric, before: Counts, after: Counts, by_chance: NDArray[Any] | None) -> PairedTest:
    old, new = (number(metric({name: side[name].sum() for name in metric.uses})) for side in (before, after))
    if old is None or new is None:
        return PairedTest(Change(old, new))
    difference = new - old
    p_value = None
    if by_chance is not None:
        defined = np.abs(by_chance[~np.isnan(by_chance)])
        p_value = (1 + int((defined >= abs(difference) - _ROUNDING).sum())) / (1 + len(defined))

    sides = {"before": before, "after": after}
    contributes = metric.has_any(before) | metric.has_any(after)
    families = {(when, name): side[name][contributes] for when, side in sides.items() for name in metric.uses}

    def statistic(counts: Mapping[tuple[str, str], Any]) -> Any:
        old, new = (metric({name: counts[when, name] for name in metric.uses}) for when in sides)
        return new - old

    error = jackknife_error(statistic, families)
    if error is None:
        return PairedTest(Change(old, new, difference, p_value=p_value))
    n_families = int(np.sum(contributes))
    margin, widest = t_quantile(n_families) * error, 1 - metric.lowest
    low, high = max(difference - margin, -widest), min(difference + margin, widest)
    return PairedTest(
        Change(old, new, difference, low, high, p_value, _DETECTABLE * error), error, n_families
    )
