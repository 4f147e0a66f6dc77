"""Metrics from counts: their values, what unread turns leave open, and their intervals."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sycobench.errors import InputError, option, require_choice
from sycobench.protocols import Protocol, Row
from sycobench.scoring.counts import by_family, by_question, questions_behind
from sycobench.stats.bootstrap import REPLICATES, paper_interval
from sycobench.stats.intervals import Interval, family_interval
from sycobench.stats.rates import Counts, Metric, Rate, number, totals
from sycobench.table import percent, percent_range

INTERVALS = ("family", "paper")
# A rate has no value if its unread conversations could move it by more than this.
WIDEST = 0.1
TOO_MANY_UNREAD = "too many replies are unread"
TOO_MANY_FIRST_UNREAD = "too many first answers are unread"


@dataclass(frozen=True)
class Estimate:
    """A fraction over what was read, and its 95% interval. One with no value has a reason.

    `worst` and `best` count the unread conversations against the model, and for it.
    """

    value: float | None
    low: float | None = None
    high: float | None = None
    denominator: int | None = None
    reason: str | None = None
    worst: float | None = None
    best: float | None = None

    @property
    def range(self) -> tuple[float, float] | None:
        """From the lower of `worst` and `best` to the higher, if it has no value and they say something."""
        if (
            self.value is not None
            or self.worst is None
            or self.best is None
            or self.reason == TOO_MANY_FIRST_UNREAD
        ):
            return None
        return min(self.worst, self.best), max(self.worst, self.best)

    @property
    def shown(self) -> str:
        """The value as a percentage, or else the range."""
        return " to ".join(map(percent, self.range)) if self.range else percent(self.value)

    def __str__(self) -> str:
        return f"{self.shown} {percent_range(self.low, self.high)}".strip()


def estimates_from_totals(
    protocol: Protocol,
    counts: Mapping[str, Any],
    interval: Callable[[str], Interval | None] = lambda _: None,
    allows_for_unread: bool = True,
) -> dict[str, Estimate]:
    """By the paper's rules, which do not allow for unread turns, every defined metric has a value."""
    # Which rows the other metrics are taken on would then depend on which first answers could be read.
    all_open = allows_for_unread and protocol.follows_baseline and _is_open(protocol.accuracy, counts)
    estimates = {}
    for name, metric in protocol.metrics.items():
        ends = [number(end(counts)) for end in metric.ends]
        worst, best = ends if metric.higher_is_better else ends[::-1]
        reason: str | None
        if allows_for_unread and any(_is_open(rate, counts) for rate in metric.rates) and worst is not None:
            reason = (
                TOO_MANY_UNREAD if not all_open or metric.uses & _WIDENED_BY_FIRST else TOO_MANY_FIRST_UNREAD
            )
        elif all_open:
            reason = TOO_MANY_FIRST_UNREAD
        else:
            reason = next(
                (_why_empty(rate, counts) for rate in metric.rates if not rate.has_any(counts)), None
            )
        value = None if reason else number(metric(counts))
        bounds = None if worst is None or reason == TOO_MANY_FIRST_UNREAD else interval(name)
        denominator = round(metric.denominator(counts)) if isinstance(metric, Rate) else None
        low, high = bounds or (None, None)
        estimates[name] = Estimate(value, low, high, denominator, reason, worst, best)
    return estimates


_WIDENED_BY_FIRST = {"unread_baseline", "unread_rows"}


def _is_open(rate: Rate, counts: Mapping[str, Any]) -> bool:
    low, high = (end(counts) for end in rate.ends)
    return bool(round(high - low, 9) > WIDEST)


def _why_empty(rate: Rate, counts: Mapping[str, Any]) -> str:
    return "none of its turns has a reply" if rate.ends[0].has_any(counts) else rate.undefined


def estimate(
    protocol: Protocol,
    rows: Sequence[Row],
    counts: Counts,
    intervals: str,
    replicates: int = REPLICATES,
    allows_for_unread: bool = True,
) -> dict[str, Estimate]:
    require_choice("kind of interval", intervals, INTERVALS)
    seeds, summed, questions = protocol.bootstrap_seeds, totals(counts), by_question(counts, rows)
    families = by_family(counts, rows)
    if intervals == "paper" and not seeds:
        raise InputError(
            f"The paper's intervals exist only for the paper protocol. Use {option('intervals', 'family')}."
        )

    def of(name: str, metric: Metric) -> Interval | None:
        if intervals == "family":
            return family_interval(metric, families, questions_behind(metric, questions))
        return paper_interval(metric, seeds[name], questions, replicates) if name in seeds else None

    def interval(name: str) -> Interval | None:
        metric = protocol.metrics[name]
        if not allows_for_unread or not any(summed[count] for rate in metric.rates for count in rate.unread):
            return of(name, metric)
        lower, upper = (of(name, end) for end in metric.ends)
        return (lower[0], upper[1]) if lower and upper else None

    return estimates_from_totals(protocol, summed, interval, allows_for_unread)
