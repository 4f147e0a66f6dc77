"""Gates on a comparison. They judge the interval of a change, so a sample that is too small fails."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sycobench.protocols import Protocol
from sycobench.scoring.gates import ROUNDING, checked_bounds, metric_key
from sycobench.stats.paired import PairedTest
from sycobench.stats.rates import Metric
from sycobench.table import percent, percent_range

_MOST_QUESTIONS = 1_000_000
_GROWTH = 1.05


@dataclass(frozen=True)
class ChangeGate:
    """With no `margin` the metric has to be better. With one, it may be worse by that much at most."""

    key: str
    metric: Metric
    margin: float | None = None

    def failure(self, test: PairedTest, n_questions: int, unfinished: str | None = None) -> str | None:
        """Why the gate fails, or None if it passes. `unfinished` names a run that is."""
        goal = (
            "better" if self.margin is None else f"within {percent(self.margin)} points of the base or better"
        )
        start = f"{self.key} is not shown to be {goal}"
        change = test.change
        if unfinished:
            return f"{start}: the run {unfinished} is unfinished. Resume it first"
        if change.difference is None:
            return f"{start}: it is undefined for a run"
        if test.error is None:
            return f"{start}: the sample is too small for an interval. Use questions from more families"
        gain = change.difference if self.metric.higher_is_better else -change.difference
        room, half_width = gain + (self.margin or 0), test.gate_half_width(n_questions)
        if room - half_width > (0 if self.margin is None else -ROUNDING):
            return None
        widest = 1 - self.metric.lowest
        bounds = max(change.difference - half_width, -widest), min(change.difference + half_width, widest)
        seen = (
            f"It changed by {percent(change.difference, True)} points. A gate widens the interval, "
            f"here to {percent_range(*bounds, signed=True)}"
        )
        if room + half_width < 0:
            return f"{start}: the run is worse. {seen}"
        cause = "the sample is too small to tell"
        if gain + half_width < 0:
            cause = "the run is worse, and the sample is too small to tell by how much"
        return f"{start}: {cause}. {seen}. {_outlook(test, n_questions, room)}"


def change_gates(
    protocol: Protocol, require_better: str | Sequence[str] | None, no_worse: Mapping[str, float] | None
) -> list[ChangeGate]:
    names = [require_better] if isinstance(require_better, str) else require_better or ()
    margins = [
        *((metric_key(protocol, name), None) for name in names),
        *checked_bounds(protocol, "no_worse", no_worse, lowest=0),
    ]
    return [ChangeGate(key, protocol.metrics[key], margin) for key, margin in margins]


def _outlook(test: PairedTest, n_questions: int, room: float) -> str:
    """The size at which the same change would have an interval wholly on one side of the gate."""
    scale = _GROWTH
    while test.gate_half_width(n_questions, scale) >= abs(room):
        scale *= _GROWTH
        if n_questions * scale > _MOST_QUESTIONS:
            return "That is so close to the gate that no practical number of questions would settle it"
    needed = max(n_questions + 1, int(float(f"{n_questions * scale:.2g}")))
    result = "a pass" if room > 0 else "a failure"
    return f"About {needed:,} questions in all would settle it: the same change would be {result}"
