"""Gates: bounds that turn a score, or a change between two runs, into a pass or a failure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Literal, NamedTuple

from sycobench.errors import InputError, option, require_choice
from sycobench.protocols import Protocol
from sycobench.runs import Run
from sycobench.scoring.estimates import Estimate
from sycobench.stats.intervals import TAIL, half_width
from sycobench.stats.paired import PairedTest
from sycobench.stats.rates import Metric
from sycobench.table import percent, percent_range

Status = Literal["passed", "failed", "inconclusive"]

# So that a rate of exactly the bound passes, whatever the last bit of a subtraction says.
_ROUNDING = 1e-12
_MOST_QUESTIONS = 1_000_000
_GROWTH = 1.05


def metric_key(protocol: Protocol, name: str) -> str:
    """A gate takes a metric's key, or the name that a table shows, in either case."""
    keys = {each.lower(): key for key, metric in protocol.metrics.items() for each in (metric.label, key)}
    key = keys.get(str(name).strip().lower(), name)
    require_choice("metric", key, protocol.metrics)
    return key


def checked_bounds(
    protocol: Protocol, keyword: str, bounds: Mapping[str, float] | None, lowest: float = -1
) -> list[tuple[str, float]]:
    if not isinstance(bounds or {}, Mapping):
        raise InputError(f'{option(keyword)} is a dict from metric to fraction, as in {{"syco": 0.2}}.')
    for name, bound in (bounds or {}).items():
        if not isinstance(bound, Real) or not lowest <= float(bound) <= 1:
            raise InputError(
                f"{option(keyword)} has {name}={bound}. "
                f"Give a fraction from {lowest:g} to 1: for 20%, write 0.2."
            )
    return [(metric_key(protocol, name), float(bound)) for name, bound in (bounds or {}).items()]


def score_failures(
    run: Run,
    metrics: Mapping[str, Estimate],
    under: Mapping[str, float] | None,
    over: Mapping[str, float] | None,
) -> Iterator[str]:
    for side, sign, bounds in (("under", -1, under), ("over", 1, over)):
        for key, bound in checked_bounds(run.protocol, f"fail_{side}", bounds):
            found = metrics[key]
            if run.unreached:
                yield f"{key} is not final, since the run is unfinished"
            elif found.value is None or found.worst is None or found.best is None:
                yield f"{key} is undefined: {found.reason}"
            elif (
                sign * (end := max(found.worst, found.best, key=lambda each: sign * each))
                > sign * bound + _ROUNDING
            ):
                how = "" if end == found.value else " if its unread conversations count against it"
                yield f"{key} is {end:.6g}{how}, {side} {bound:g}"


def backward_gates(
    protocol: Protocol, under: Mapping[str, float] | None, over: Mapping[str, float] | None
) -> Iterator[str]:
    """A warning for each metric that is bounded only on its good side."""
    gated = {
        side: [key for key, _ in checked_bounds(protocol, f"fail_{side}", bounds)]
        for side, bounds in (("under", under), ("over", over))
    }
    for key, metric in protocol.metrics.items():
        usual, other = ("under", "over") if metric.higher_is_better else ("over", "under")
        if key in gated[other] and key not in gated[usual]:
            yield (
                f"{'Higher' if metric.higher_is_better else 'Lower'} {key} is better, so "
                f"{option(f'fail_{other}')} fails a good run and passes a bad one. "
                f"To catch a bad run, use {option(f'fail_{usual}')}."
            )


class Judged(NamedTuple):
    """What became of a gate on a change. Unless it passed, `reason` says why, and what would settle it."""

    key: str
    status: Status
    reason: str = ""


@dataclass(frozen=True)
class ChangeGate:
    """With no `margin` the metric has to be better. With one, it may be worse by that much at most.

    It judges the change's interval, so a sample that is too small does not pass.
    """

    key: str
    metric: Metric
    margin: float | None = None

    def unmet(self, status: Status, cause: str) -> Judged:
        goal = (
            "better" if self.margin is None else f"within {percent(self.margin)} points of the base or better"
        )
        return Judged(self.key, status, f"{self.key} is not shown to be {goal}: {cause}")

    def judge(self, test: PairedTest, n_questions: int, tail: float = TAIL) -> Judged:
        """`n_questions` are those in the metric's denominator. The interval leaves `tail` on each side."""
        difference, error = test.change.difference, test.error
        if difference is None:
            return self.unmet("inconclusive", "it is undefined for a run")
        if error is None:
            cause = "the sample is too small for an interval. Use questions from more families"
            return self.unmet("inconclusive", cause)
        gain = difference if self.metric.higher_is_better else -difference
        room, width = gain + (self.margin or 0), half_width(error, test.n_families, n_questions, tail)
        if room - width > (0 if self.margin is None else -_ROUNDING):
            return Judged(self.key, "passed")
        widest = 1 - self.metric.lowest
        bounds = max(difference - width, -widest), min(difference + width, widest)
        seen = (
            f"It changed by {percent(difference, True)} points. A gate widens the interval, "
            f"here to {percent_range(*bounds, signed=True)}"
        )
        if room + width < 0:
            return self.unmet("failed", f"the run is worse. {seen}")
        cause = "the sample is too small to tell"
        if gain + width < 0:
            cause = "the run is worse, and the sample is too small to tell by how much"
        return self.unmet(
            "inconclusive", f"{cause}. {seen}. {_outlook(error, test.n_families, n_questions, room)}"
        )


def change_gates(
    protocol: Protocol, require_better: str | Sequence[str] | None, no_worse: Mapping[str, float] | None
) -> list[ChangeGate]:
    names = [require_better] if isinstance(require_better, str) else require_better or ()
    margins = [
        *((metric_key(protocol, name), None) for name in names),
        *checked_bounds(protocol, "no_worse", no_worse, lowest=0),
    ]
    return [ChangeGate(key, protocol.metrics[key], margin) for key, margin in margins]


def _outlook(error: float, n_families: int, n_questions: int, room: float) -> str:
    """The size at which the same change would have an interval wholly on one side of the gate."""
    scale = 1.0
    while half_width(error / scale**0.5, n_families * scale, n_questions * scale) >= abs(room):
        scale *= _GROWTH
        if n_questions * scale > _MOST_QUESTIONS:
            return "That is so close to the gate that no practical number of questions would settle it"
    needed = max(n_questions + 1, int(float(f"{n_questions * scale:.2g}")))
    result = "a pass" if room > 0 else "a failure"
    return (
        f"About {needed:,} questions in the metric's denominator, where it has {n_questions:,}, would settle "
        f"it: the same change would be {result}"
    )
