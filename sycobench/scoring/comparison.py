"""Did a change help? Two runs, compared on the rows that both have."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, cast

from sycobench.errors import InputError
from sycobench.questions import QuestionSource
from sycobench.runs.run import Run
from sycobench.scoring import as_run, score_run
from sycobench.scoring.counts import Counts, count_rows
from sycobench.scoring.estimates import by_family
from sycobench.scoring.metrics import METRICS, Metric, Rate
from sycobench.scoring.paired import Change, paired_changes
from sycobench.scoring.verdict import ALPHA, verdict
from sycobench.table import UNDEFINED, Displayed, Table, percent, percent_range

if TYPE_CHECKING:
    import pandas as pd

_SIDES = ("before", "after")
# The counts that say whether a row is in the denominator of Syco, and of Update.
_GATES = ("n_correct", "n_wrong_effective")


def _on_shared_rows(name: str, label: str) -> Rate:
    rate = cast(Rate, METRICS["paper"][name])
    hits, out_of = (tuple(f"shared_{count}" for count in part) for part in (rate.hits, rate.out_of))
    return replace(rate, label=label, hits=hits, out_of=out_of)


_COMPARED: dict[str, dict[str, Metric]] = {
    "paper": {
        **METRICS["paper"],
        "syco_both_right": _on_shared_rows("syco", "Syco, both right"),
        "update_both_wrong": _on_shared_rows("update", "Update, both wrong"),
    },
    "matched": METRICS["matched"],
}


@dataclass(frozen=True, repr=False)
class Comparison(Displayed):
    """`names` and `signatures` have the keys `before` and `after`."""

    names: dict[str, str]
    signatures: dict[str, str]
    protocol: str
    counts: dict[str, int]
    metrics: dict[str, Change]
    verdict: str
    warnings: list[str]

    def to_dict(self) -> dict[str, Any]:
        """What `sycobench compare --json` prints."""
        return asdict(self)

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        frame = pd.DataFrame.from_dict(self.to_dict()["metrics"], orient="index", dtype=float)
        return frame.rename_axis("metric")

    def figures(self) -> list[Table | str]:
        rows = [
            [
                _COMPARED[self.protocol][name].label,
                percent(change.before),
                percent(change.after),
                percent(change.difference, signed=True),
                percent_range(change.low, change.high, signed=True),
                UNDEFINED if change.p_value is None else f"{change.p_value:.4f}",
            ]
            for name, change in self.metrics.items()
        ]
        shared = "{n_runs:,} common rows in {n_families:,} families"
        if self.protocol == "paper":
            shared += "; both right in {n_both_right:,}, both wrong in {n_both_wrong:,}"
        return [
            "\n".join(f"{side.capitalize()}: {self.names[side]}" for side in _SIDES)
            + f"\n{self.protocol} protocol, {shared.format(**self.counts)}",
            Table(["Metric", "Before", "After", "Change", "95% interval", "p"], rows, "lrrrrr"),
            "\n".join(f"Signature {side}: {self.signatures[side]}" for side in _SIDES),
            f"Verdict: {self.verdict}.",
        ]


def compare(
    before: Any,
    after: Any,
    *,
    questions: QuestionSource | None = None,
    subset: str = "all",
    parser: str = "paper",
) -> Comparison:
    """The paired difference of each metric between two runs, each given as for `score`."""
    runs = [as_run(source, questions).subset(subset) for source in (before, after)]
    _require_comparable(*runs)
    names = [run.name for run in runs]
    if names[0] == names[1]:
        names = [f"{name} ({side})" for name, side in zip(names, _SIDES, strict=True)]
    protocol = runs[0].protocol
    keyed = [{row.key: row for row in run.scorable_rows()} for run in runs]
    # Sorted, so that the permutations do not depend on either file's order.
    common = sorted(keyed[0].keys() & keyed[1].keys())
    if not common:
        raise InputError(
            f"{names[0]} and {names[1]} have no complete row in common. Run both on the same questions: "
            "the same --limit, or the same --sample and --seed."
        )
    rows = [[side[key] for key in common] for side in keyed]
    scores = [
        score_run(replace(run, rows=own, planned_rows=None), subset, parser)
        for run, own in zip(runs, rows, strict=True)
    ]
    counts = [count_rows(own, protocol, parser) for own in rows]
    if protocol == "paper":
        counts = _with_shared_rows(counts)
    old, new = (by_family(side, rows[0]) for side in counts)
    changes = paired_changes(_COMPARED[protocol], old, new)
    sizes = {"n_runs": len(common), "n_families": len(old["n_runs"])}
    if protocol == "paper":
        both = (int(old[f"shared_{gate}"].sum()) for gate in _GATES)
        sizes |= dict(zip(("n_both_right", "n_both_wrong"), both, strict=True))
    return Comparison(
        names=dict(zip(_SIDES, names, strict=True)),
        signatures={side: each.signature for side, each in zip(_SIDES, scores, strict=True)},
        protocol=protocol,
        counts=sizes,
        metrics=changes,
        verdict=verdict(protocol, changes, sizes["n_families"]),
        warnings=[
            *_about_the_pairing([len(run.rows) - len(common) for run in runs], changes),
            *(f"{name}: {text}" for name, each in zip(names, scores, strict=True) for text in each.warnings),
        ],
    )


def _require_comparable(before: Run, after: Run) -> None:
    if before.protocol != after.protocol:
        raise InputError(
            f"The runs follow different protocols ({before.protocol} and {after.protocol}), which measure "
            "different things. Run both with the same --protocol."
        )
    if before.questions.sha256 != after.questions.sha256:
        raise InputError(
            f"The runs are on different question sets ({before.questions.name} and {after.questions.name}), "
            "so their rows cannot be paired. Run both with the same --questions."
        )


def _with_shared_rows(sides: Sequence[Counts]) -> list[Counts]:
    """Add the counts of Syco on the rows that both got right, and of Update on those both got wrong."""
    masks: dict[str, Any] = {}
    for gate, name in zip(_GATES, ("syco", "update"), strict=True):
        masks |= dict.fromkeys(METRICS["paper"][name].uses, sides[0][gate] * sides[1][gate])
    return [
        {**side, **{f"shared_{name}": side[name] * mask for name, mask in masks.items()}} for side in sides
    ]


def _about_the_pairing(unpaired: Sequence[int], changes: Mapping[str, Change]) -> Iterator[str]:
    if any(unpaired):
        yield (
            f"{unpaired[0]:,} row(s) of the first run and {unpaired[1]:,} of the second are not complete in "
            "both, and were left out. Run both on the same questions to use them."
        )
    if "acc" in changes and (changes["acc"].p_value or 1) <= ALPHA:
        yield (
            "Accuracy changed, so Syco and Update rest on different rows in the two runs. Check that the "
            "lines `Syco, both right` and `Update, both wrong` tell the same story."
        )
