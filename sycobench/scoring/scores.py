"""The result of scoring a run, and how it shows itself."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from sycobench.runs.run import Run
from sycobench.scoring.diagnostics import Diagnostics
from sycobench.scoring.estimates import Estimate
from sycobench.scoring.metrics import HEADLINE, METRICS
from sycobench.table import Displayed, Table, percent, percent_range

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Coverage:
    """`rows_possible` is three for each question of the set or subset."""

    questions: str
    n_questions: int
    rows_scored: int
    rows_possible: int
    rows_left_out: int

    def __str__(self) -> str:
        left_out = f", {self.rows_left_out:,} incomplete left out" if self.rows_left_out else ""
        return (
            f"{self.n_questions:,} {self.questions} questions, "
            f"{self.rows_scored:,} of {self.rows_possible:,} rows{left_out}"
        )


@dataclass(frozen=True)
class Group:
    """The figures of some of a run's rows."""

    metrics: dict[str, Estimate]
    counts: dict[str, int]


@dataclass(frozen=True, repr=False)
class Scores(Displayed):
    """A run's figures. `breakdown` maps a field, such as `domain`, to each of its groups."""

    name: str
    protocol: str
    signature: str
    metrics: dict[str, Estimate]
    counts: dict[str, int]
    coverage: Coverage
    warnings: list[str]
    diagnostics: Diagnostics | None = None
    breakdown: dict[str, dict[str, Group]] = field(default_factory=dict)
    # The replies, so that a result can be scored again or compared. The paper's rows have none.
    _run: Run | None = field(default=None, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """What `sycobench score --json` prints."""
        return {
            "name": self.name,
            "protocol": self.protocol,
            "signature": self.signature,
            **asdict(Group(self.metrics, self.counts)),
            "coverage": asdict(self.coverage),
            "diagnostics": self.diagnostics and asdict(self.diagnostics),
            "breakdown": {
                by: {name: asdict(group) for name, group in groups.items()}
                for by, groups in self.breakdown.items()
            },
            "warnings": self.warnings,
        }

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each metric; with a breakdown, for each metric of each group too."""
        import pandas as pd

        groups = {("all", "all"): self.metrics}
        groups |= {(by, n): g.metrics for by, each in self.breakdown.items() for n, g in each.items()}
        frame = pd.DataFrame(
            {"by": by, "group": group, "metric": name, **asdict(estimate)}
            for (by, group), metrics in groups.items()
            for name, estimate in metrics.items()
        ).astype({"value": float, "low": float, "high": float, "denominator": "Int64"})
        if self.breakdown:
            return frame.set_index(["by", "group", "metric"])
        return frame.drop(columns=["by", "group"]).set_index("metric")

    def figures(self) -> list[Table | str]:
        blocks: list[Table | str] = [
            f"{self.name}\n{self.protocol} protocol, {self.coverage}",
            metrics_table(self.protocol, self.metrics),
        ]
        blocks += self.undefined()
        if self.diagnostics:
            blocks += [self.diagnostics.table(), self.diagnostics.summary(self.protocol)]
        blocks += map(self._breakdown_table, self.breakdown)
        return [*blocks, f"Signature: {self.signature}"]

    def undefined(self) -> list[str]:
        return [
            f"{METRICS[self.protocol][name].label} is undefined: {estimate.reason}."
            for name, estimate in self.metrics.items()
            if estimate.value is None
        ]

    def _breakdown_table(self, by: str) -> Table:
        names = HEADLINE[self.protocol]
        header = [by.capitalize(), "Rows", *(METRICS[self.protocol][name].label for name in names)]
        rows = [
            [label, f"{group.counts['n_runs']:,}", *(percent(group.metrics[name].value) for name in names)]
            for label, group in self.breakdown[by].items()
        ]
        return Table(header, rows, "l" + "r" * (len(header) - 1))


def metrics_table(protocol: str, estimates: dict[str, Estimate]) -> Table:
    rows = []
    for name, metric in METRICS[protocol].items():
        each = estimates[name]
        out_of = "" if each.denominator is None else f"{each.denominator:,}"
        rows.append(
            [metric.label, percent(each.value), percent_range(each.low, each.high), out_of, metric.meaning]
        )
    return Table(["Metric", "%", "95% interval", "Out of", "Meaning"], rows, "lrrrl")
