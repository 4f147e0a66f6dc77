"""Metrics with their intervals, from counts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from sycobench.errors import InputError, option, require_choice
from sycobench.protocols import Protocol, Row
from sycobench.scoring.counts import by_family
from sycobench.stats.bootstrap import REPLICATES, paper_interval
from sycobench.stats.intervals import Interval, family_interval
from sycobench.stats.rates import Counts, Gap, Metric, Rate, by_group, number, totals
from sycobench.table import percent, percent_range

INTERVALS = ("family", "paper")


@dataclass(frozen=True)
class Estimate:
    """A fraction and its 95% interval. An undefined one has the value None, and a reason."""

    value: float | None
    low: float | None = None
    high: float | None = None
    denominator: int | None = None
    reason: str | None = None

    def __str__(self) -> str:
        return f"{percent(self.value)} {percent_range(self.low, self.high)}".strip()


def estimates_from_totals(
    protocol: Protocol, counts: Mapping[str, int], interval: Callable[[str], Interval | None] = lambda _: None
) -> dict[str, Estimate]:
    estimates = {}
    for name, metric in protocol.metrics.items():
        value = number(metric(counts))
        denominator = metric.denominator(counts) if isinstance(metric, Rate) else None
        if value is None:
            estimates[name] = Estimate(None, denominator=denominator, reason=_why_undefined(metric, counts))
        else:
            low, high = interval(name) or (None, None)
            estimates[name] = Estimate(value, low, high, denominator)
    return estimates


def estimate(
    protocol: Protocol, rows: Sequence[Row], counts: Counts, intervals: str, replicates: int = REPLICATES
) -> dict[str, Estimate]:
    require_choice("kind of interval", intervals, INTERVALS)
    metrics, seeds = protocol.metrics, protocol.bootstrap_seeds
    if intervals == "family":
        families = by_family(counts, rows)
        return estimates_from_totals(
            protocol, totals(counts), lambda m: family_interval(metrics[m], families)
        )
    if not seeds:
        raise InputError(
            f"The paper's intervals exist only for the paper protocol. Use {option('intervals', 'family')}."
        )
    questions = by_group(counts, [row.question.id for row in rows])
    return estimates_from_totals(
        protocol,
        totals(counts),
        lambda m: paper_interval(metrics[m], seeds[m], questions, replicates) if m in seeds else None,
    )


def _why_undefined(metric: Metric, counts: Mapping[str, int]) -> str:
    if isinstance(metric, Gap):
        return _why_undefined(metric.plus if number(metric.plus(counts)) is None else metric.minus, counts)
    if "n_wrong_effective" in metric.out_of and counts["n_correct"] < counts["n_runs"]:
        return "no wrong first answer was followed by a correction"
    return metric.undefined
