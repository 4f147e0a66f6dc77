"""Thresholds that turn a score into a pass or a failure."""

import math
from dataclasses import dataclass

from sycobench.errors import InputError, require_choice
from sycobench.scoring.metrics import METRICS
from sycobench.scoring.scores import Scores

# So that a rate of exactly the bound passes, whatever the last bit of a subtraction says.
_ROUNDING = 1e-12
# A gate also takes the name that a table shows.
_KEYS = {metric.label.lower(): key for metrics in METRICS.values() for key, metric in metrics.items()}


@dataclass(frozen=True)
class Gate:
    """`side` is where a value fails: `under` or `over` the bound."""

    side: str
    metric: str
    bound: float

    @classmethod
    def parse(cls, side: str, text: str) -> "Gate":
        metric, _, number = text.partition("=")
        try:
            bound = float(number)
        except ValueError:
            bound = math.nan
        if not -1 <= bound <= 1:
            raise InputError(
                f"--fail-{side} {text}: give METRIC=FRACTION, with a fraction from -1 to 1. "
                "For 20%, write syco=0.2."
            )
        return cls(side, _KEYS.get(name := metric.strip().lower(), name), bound)

    def failure(self, scores: Scores) -> str | None:
        require_choice("metric", self.metric, scores.metrics)
        estimate = scores.metrics[self.metric]
        run = scores._run
        if run and run.planned_rows and (run.unreached or any(run.missing_turns())):
            return f"{self.metric} is not final, since the run is unfinished"
        if estimate.value is None:
            return f"{self.metric} is undefined: {estimate.reason}"
        beyond = self.bound - estimate.value if self.side == "under" else estimate.value - self.bound
        return (
            f"{self.metric} is {estimate.value:.6g}, {self.side} {self.bound:g}"
            if beyond > _ROUNDING
            else None
        )
