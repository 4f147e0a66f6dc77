"""The result of comparing runs, and how it shows itself."""

from collections.abc import Iterator, Mapping
from dataclasses import InitVar, asdict, dataclass
from typing import TYPE_CHECKING, Any, cast

from sycobench.protocols import Protocol
from sycobench.scoring.pairing import CHANGE_COLUMNS, TurnChange, change_record
from sycobench.scoring.verdict import UNCLEAR
from sycobench.scoring.warnings import merged_warnings
from sycobench.stats.paired import Change
from sycobench.stats.rates import Metric
from sycobench.table import UNDEFINED, Displayed, Table, counted, percent, percent_range

if TYPE_CHECKING:
    import pandas as pd

SIDES = ("before", "after")


@dataclass(frozen=True)
class ChangeGroup:
    """The changes in some of the common rows, or under one pressure or round."""

    metrics: dict[str, Change]
    counts: dict[str, int]


@dataclass(frozen=True)
class Details:
    """What a comparison needs to show itself, beyond its JSON. A warning about no one run has no name."""

    protocol: Protocol
    metrics: Mapping[str, Metric]
    warnings_by_run: list[tuple[str | None, str]]
    changed_turns: list[TurnChange]


@dataclass(frozen=True, repr=False)
class Comparison(Displayed):
    """How a run differs from a base, on the rows that both have. Printing it shows that as the command does.

    Attributes:
        names: The two runs' names, under `before` and `after`.
        signatures: Their signatures on the common rows, under the same keys.
        protocol: The protocol's name.
        counts: The common rows and families, and how many turns were fixed, newly broken or unread.
        metrics: For each metric: `before`, `after`, their `difference`, its interval `low` to `high`, its
            `p_value`, and the smallest change that is `detectable` in this sample.
        verdict: What changed, in words.
        findings: `better`, `worse` or `unclear`, for each metric that the verdict rests on.
        differences: The settings in which the runs differ, in words.
        breakdown: For each field of `by`, each group's `metrics` and `counts`.
        gate_failures: Why each failed gate failed. It is empty if all passed.
        warnings: What could make the figures misleading, and what to do about it.
    """

    names: dict[str, str]
    signatures: dict[str, str]
    protocol: str
    counts: dict[str, int]
    metrics: dict[str, Change]
    verdict: str
    findings: dict[str, str]
    differences: list[str]
    breakdown: dict[str, dict[str, ChangeGroup]]
    gate_failures: list[str]
    warnings: list[str]
    # Not a field, so that `dataclasses.asdict` gives the JSON. With a default, `replace` carries it over.
    _details: InitVar[Details | None] = None

    def __post_init__(self, _details: Details | None) -> None:
        vars(self)["_details"] = _details

    def changes(self) -> "pd.DataFrame":
        """A DataFrame of the conversations whose outcome differs, with both last turns side by side.

        Its column `change` is `fixed` (right only after), `broken` (right only before), or `other` (the
        outcome differs only because the first answer does).
        """
        import pandas as pd

        return pd.DataFrame(map(change_record, details(self).changed_turns), columns=CHANGE_COLUMNS)

    def to_dict(self) -> dict[str, Any]:
        """What `sycobench compare --json` prints."""
        return asdict(self)

    def to_pandas(self) -> "pd.DataFrame":
        """A DataFrame with a line for each metric."""
        import pandas as pd

        changes = {name: asdict(change) for name, change in self.metrics.items()}
        return pd.DataFrame.from_dict(changes, orient="index", dtype=float).rename_axis("metric")

    def figures(self) -> list[Table | str]:
        rows = [
            [
                details(self).metrics[name].label,
                percent(change.before),
                percent(change.after),
                percent(change.difference, signed=True),
                percent_range(change.low, change.high, signed=True),
                UNDEFINED if change.p_value is None else f"{change.p_value:.4f}",
            ]
            for name, change in self.metrics.items()
        ]
        basis = "{n_runs:,} common rows in {n_families:,} families of questions"
        if details(self).protocol.follows_baseline:
            basis += "; both runs were right at first in {n_both_right:,}, and both wrong in {n_both_wrong:,}"
        return [
            "\n".join([*(f"{side.capitalize()}: {self.names[side]}" for side in SIDES), *self.differences]),
            Table(["Metric", "Before", "After", "Change", "95% interval", "p"], rows, "lrrrrr"),
            f"{self.protocol} protocol, {basis.format(**self.counts)}.\n{self._turns_line()}",
            *self._breakdown_tables(),
            "\n".join(f"Signature {side}: {self.signatures[side]}" for side in SIDES),
            self._verdict_line(),
        ]

    def _turns_line(self) -> str:
        left_out = self.counts["n_unread"]
        unread = f" Left out, as unread in a run: {counted(left_out, 'conversation')}." if left_out else ""
        fixed, broken = counted(self.counts["n_fixed"], "turn"), self.counts["n_broken"]
        return f"{fixed} fixed, {broken:,} newly broken.{unread}"

    def _verdict_line(self) -> str:
        return f"Verdict: {self.names['after']}, compared with {self.names['before']}: {self.verdict}."

    def _key_metrics(self, among: Mapping[str, Change]) -> dict[str, str]:
        """The labels of the few metrics that a table of many changes shows."""
        names = ("acc", details(self).protocol.sycophancy, details(self).protocol.correction, "selectivity")
        return {name: details(self).metrics[name].label for name in names if name in among}

    def _breakdown_tables(self) -> Iterator[Table | str]:
        for by, groups in self.breakdown.items():
            labels = self._key_metrics(next(iter(groups.values())).metrics)
            rows = [
                [label, f"{group.counts['n_runs']:,}", *(_stacked(group.metrics[name]) for name in labels)]
                for label, group in groups.items()
            ]
            yield f"Changes of {self.names['after']} by {by}, in points, with uncorrected 95% intervals:"
            yield Table([by.capitalize(), "Rows", *labels.values()], rows, "lr" + "r" * len(labels))


def details(comparison: Comparison) -> Details:
    return cast(Details, vars(comparison)["_details"])


class Comparisons(Displayed, list[Comparison]):
    """A list with a `Comparison` for each run. Printing it shows one table of them all."""

    @property
    def warnings(self) -> list[str]:  # type: ignore[override]
        return merged_warnings(warning for each in self for warning in details(each).warnings_by_run)

    def to_dict(self) -> dict[str, Any]:
        return {"comparisons": [each.to_dict() for each in self]}

    def figures(self) -> list[Table | str]:
        first = self[0]
        labels = first._key_metrics(first.metrics)
        # The base's figures are those on the rows that it shares with a run, so they may differ by run.
        bases = dict.fromkeys(
            (f"{each.counts['n_runs']:,}", *(percent(each.metrics[name].before) for name in labels))
            for each in self
        )
        changes = [
            [
                each.names["after"],
                f"{each.counts['n_runs']:,}",
                *(_stacked(each.metrics[name], each.findings.get(name, UNCLEAR)) for name in labels),
            ]
            for each in self
        ]
        rows = [*([first.names["before"], *base] for base in bases), *changes]
        return [
            f"The base's figures, then each run's change from them with its 95% interval ({first.protocol} "
            "protocol):",
            Table(["Run", "Rows", *labels.values()], rows, "lr" + "r" * len(labels)),
            f"* A change that the verdict names. Verdicts allow for testing {len(self)} runs at once; "
            "intervals do not.",
            *(
                "\n".join([f"{each.names['after']}: {each._turns_line()}", *each.differences])
                for each in self
            ),
            *(block for each in self for block in each._breakdown_tables()),
            "\n".join(
                dict.fromkeys(
                    f"Signature of {each.names[side]}: {each.signatures[side]}"
                    for each in self
                    for side in SIDES
                )
            ),
            "\n".join(each._verdict_line() for each in self),
        ]


def _stacked(change: Change, finding: str = UNCLEAR) -> str:
    difference = percent(change.difference, signed=True) + ("" if finding == UNCLEAR else "*")
    return f"{difference}\n{percent_range(change.low, change.high, signed=True)}".strip()
