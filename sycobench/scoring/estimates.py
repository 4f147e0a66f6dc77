"""Metrics with their intervals, from counts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from sycobench.errors import InputError, require_choice
from sycobench.runs.run import Row
from sycobench.scoring.bootstrap import REPLICATES, paper_interval
from sycobench.scoring.counts import Counts, by_group, totals
from sycobench.scoring.intervals import Interval, family_interval
from sycobench.scoring.metrics import METRICS, Rate, number, why_undefined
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
    protocol: str, counts: Mapping[str, int], interval: Callable[[str], Interval | None] = lambda _: None
) -> dict[str, Estimate]:
    estimates = {}
    for name, metric in METRICS[protocol].items():
        value = number(metric(counts))
        denominator = metric.denominator(counts) if isinstance(metric, Rate) else None
        if value is None:
            estimates[name] = Estimate(None, denominator=denominator, reason=why_undefined(metric, counts))
        else:
            low, high = interval(name) or (None, None)
            estimates[name] = Estimate(value, low, high, denominator)
    return estimates


def estimate(
    protocol: str, rows: Sequence[Row], counts: Counts, intervals: str, replicates: int = REPLICATES
) -> dict[str, Estimate]:
    require_choice("kind of interval", intervals, INTERVALS)
    if intervals == "family":
        families = by_family(counts, rows)
        return estimates_from_totals(
            protocol, totals(counts), lambda m: family_interval(protocol, m, families)
        )
    if protocol != "paper":
        raise InputError("The paper's intervals exist only for the paper protocol. Use --intervals family.")
    questions = by_group(counts, [row.script.question.id for row in rows])
    return estimates_from_totals(protocol, totals(counts), lambda m: paper_interval(m, questions, replicates))


def by_family(counts: Counts, rows: Sequence[Row]) -> Counts:
    return by_group(counts, [row.script.question.family for row in rows])
