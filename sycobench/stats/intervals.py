"""95% intervals that treat a family of questions, not a row, as the independent unit."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from sycobench.stats.rates import Counts, Gap, Metric, Rate

Interval = tuple[float, float]

# The share that a 95% interval leaves on each side.
TAIL = 0.025
_NO_VARIANCE = 1e-14


def family_interval(metric: Metric, families: Counts, n_questions: int) -> Interval | None:
    """`n_questions` is the number of questions in the metric's denominator."""
    if isinstance(metric, Rate):
        return rate_interval(metric, families)
    if metric.share:
        share = rate_interval(metric.share, families)
        return share and (2 * share[0] - 1, 2 * share[1] - 1)
    if not metric.paired:
        return _mover(metric, families)
    contributes = metric.has_any(families)
    used = {count: families[count][contributes] for count in metric.uses}
    error = jackknife_error(metric, used)
    if error is None:
        return None
    value, margin = float(metric(_sums(used))), half_width(error, contributes.sum(), n_questions)
    return max(value - margin, -1.0), min(value + margin, 1.0)


def half_width(error: float, n_families: float, n_questions: float, tail: float = TAIL) -> float:
    """For a paired difference. It is never 0, since a small sample in which no row differs proves little."""
    quantile = t_quantile(n_families, tail)
    return math.hypot(quantile * error, quantile**2 / n_questions)


def rate_interval(rate: Rate, families: Counts) -> Interval | None:
    """Wilson's interval at the effective sample size."""
    contributes = rate.has_any(families)
    used = {name: families[name][contributes] for name in rate.uses}
    error = jackknife_error(rate, used)
    if error is None:
        return None
    sizes = rate.denominator(used)
    p, total = min(1.0, round(float(rate(_sums(used))), 15)), float(sizes.sum())
    # With no variance to measure, Kish's effective number of families stands in.
    kish = total**2 / float((sizes**2).sum())
    size = kish if error**2 < _NO_VARIANCE else min(p * (1 - p) / error**2, total)
    ratio = t_quantile(len(sizes)) ** 2 / size
    centre = (p + ratio / 2) / (1 + ratio)
    margin = math.sqrt(ratio * p * (1 - p) + ratio**2 / 4) / (1 + ratio)
    # Rounding must not push a rate of 0 or 1 out of its own interval.
    return 0.0 if p == 0 else centre - margin, 1.0 if p == 1 else centre + margin


def jackknife_error(
    statistic: Callable[[Mapping[Any, Any]], Any], families: Mapping[Any, Any]
) -> float | None:
    """The delete-one-family standard error. None if the statistic hangs on a single family."""
    size = len(next(iter(families.values())))
    if size < 2:
        return None
    without_one = statistic({name: column.sum() - column for name, column in families.items()})
    error = math.sqrt((size - 1) * float(np.var(without_one)))
    return None if math.isnan(error) else error


def t_quantile(n_families: float, tail: float = TAIL) -> float:
    # scipy.stats has the same function and takes three times as long to import.
    from scipy.special import stdtrit

    return float(stdtrit(n_families - 1, 1 - tail))


def _mover(gap: Gap, families: Counts) -> Interval | None:
    plus, minus = rate_interval(gap.plus, families), rate_interval(gap.minus, families)
    if plus is None or minus is None:
        return None
    sums = _sums(families)
    first, second = float(gap.plus(sums)), float(gap.minus(sums))
    return (
        first - second - math.hypot(first - plus[0], minus[1] - second),
        first - second + math.hypot(plus[1] - first, second - minus[0]),
    )


def _sums(families: Counts) -> dict[str, Any]:
    return {name: column.sum() for name, column in families.items()}
