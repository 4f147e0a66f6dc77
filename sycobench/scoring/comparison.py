"""Did a change help? Runs compared with a base, and how the result shows itself."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import InitVar, asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from sycobench.errors import InputError
from sycobench.files import decode, read_bytes, user_path
from sycobench.formats import SUFFIX
from sycobench.formats.verdicts import SUFFIX as VERDICTS
from sycobench.naming import distinct_names
from sycobench.protocols import Protocol, ProtocolSource, Row
from sycobench.protocols.protocol import PARTS
from sycobench.questions import QuestionSource
from sycobench.runs import Run
from sycobench.scoring.counts import by_family
from sycobench.scoring.gates import Judged, change_gates
from sycobench.scoring.pairing import (
    CHANGE_COLUMNS,
    Pair,
    TurnChange,
    change_record,
    differences,
    with_shared_rows,
)
from sycobench.scoring.scorer import as_run, checked_fields, grouped, score_turns
from sycobench.scoring.scores import Scores
from sycobench.scoring.verdict import UNCLEAR, findings, verdict
from sycobench.scoring.warnings import merged_warnings
from sycobench.stats.paired import Change, paired_tests
from sycobench.stats.rates import Counts, Metric, select, totals
from sycobench.table import UNDEFINED, Displayed, Table, counted, percent, percent_range

if TYPE_CHECKING:
    import pandas as pd

SIDES = ("before", "after")
# In a folder that `run --config` wrote, it lists the logs, with the base first.
ORDER_FILE = "sycobench-order.txt"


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


def compare(
    before: Any,
    after: Any,
    *,
    questions: QuestionSource | None = None,
    protocol: ProtocolSource | None = None,
    columns: Mapping[str, str] | None = None,
    subset: str = "all",
    parser: str | None = None,
    by: str | Sequence[str] | None = None,
    require_better: str | Sequence[str] | None = None,
    no_worse: Mapping[str, float] | None = None,
) -> Comparison:
    """Test whether two runs differ, on the rows that both have.

    Args:
        before: The base run, given as for `score`.
        after: A run on the same questions and protocol.
        questions: As for `score`.
        protocol: As for `score`.
        columns: As for `score`.
        subset: As for `score`.
        parser: As for `score`.
        by: One or more fields to break the changes down by, as for `score`.
        require_better: One or more metrics that have to be shown to be better, such as `syco`.
        no_worse: For each metric, the fraction by which it may be worse at most, as in `{"update": 0.03}`.

    Returns:
        A `Comparison`. Its `gate_failures` say which of `require_better` and `no_worse` were not shown.
    """
    return compare_many(
        before,
        after,
        questions=questions,
        protocol=protocol,
        columns=columns,
        subset=subset,
        parser=parser,
        by=by,
        require_better=require_better,
        no_worse=no_worse,
    )[0]


def compare_many(
    base: Any,
    *runs: Any,
    questions: QuestionSource | None = None,
    protocol: ProtocolSource | None = None,
    columns: Mapping[str, str] | None = None,
    subset: str = "all",
    parser: str | None = None,
    by: str | Sequence[str] | None = None,
    require_better: str | Sequence[str] | None = None,
    no_worse: Mapping[str, float] | None = None,
) -> Comparisons:
    """Compare several runs with one base. The verdicts allow for the number of runs that are tested.

    Args:
        base: The base run, given as for `score`; or a folder that `run --config` wrote, whose first
            run is the base.
        *runs: The other runs, on the same questions and protocol.
        questions: As for `score`.
        protocol: As for `score`.
        columns: As for `score`.
        subset: As for `score`.
        parser: As for `score`.
        by: As for `compare`.
        require_better: As for `compare`. It applies to every run.
        no_worse: As for `compare`. It applies to every run.

    Returns:
        A list with a `Comparison` for each run, which prints as one table.
    """
    if isinstance(base, str | os.PathLike) and user_path(base).is_dir():
        base, *rest = _logs_in(user_path(base))
        runs = (*rest, *runs)
    lists = (each for each in runs if isinstance(each, list | tuple) and each)
    if not runs or any(isinstance(each[0], str | os.PathLike | Scores) for each in lists):
        raise InputError(
            "Give the base, then each run as an argument of its own. In Python: compare_many(base, *runs)."
        )
    sources = (base, *runs)
    read = [as_run(each, questions, protocol, columns).subset(subset) for each in sources]
    first, *others = _named(read, sources)
    fields, gates = checked_fields(first, by), change_gates(first.protocol, require_better, no_worse)
    pairs = [Pair(first, other, parser) for other in others]
    return compare_pairs(pairs, [pair.judge(gates) for pair in pairs], subset, fields)


def compare_pairs(
    pairs: Sequence[Pair], gates: Sequence[Sequence[Judged]], subset: str = "all", fields: Sequence[str] = ()
) -> Comparisons:
    """`gates` has what became of each pair's gates."""
    compared = [_compare_pair(pair, subset, fields, own) for pair, own in zip(pairs, gates, strict=True)]
    found = findings(pairs[0].protocol, [each.metrics for each in compared])
    return Comparisons(_judged(each, own, len(pairs)) for each, own in zip(compared, found, strict=True))


def _logs_in(folder: Path) -> list[Path]:
    """In the order of the config that was last run into the folder, and else by name."""
    order = decode(read_bytes(folder / ORDER_FILE)).splitlines() if (folder / ORDER_FILE).is_file() else []
    logs = [each for each in folder.iterdir() if SUFFIX.search(each.name) and VERDICTS not in each.name]
    if len(logs) < len(SIDES):
        raise InputError(
            f"{folder} has {counted(len(logs), 'run')}. Give a folder with two or more, or name the files."
        )
    return sorted(logs, key=lambda log: ([*order, log.name].index(log.name), log.name))


def _named(runs: Sequence[Run], sources: Sequence[Any]) -> list[Run]:
    """Runs of one name are told apart by their side if there are two, and else by their file or a number."""
    names = [run.name for run in runs]
    if len(runs) == len(SIDES) and names[0] == names[1]:
        names = [f"{name} ({side})" for name, side in zip(names, SIDES, strict=True)]
    files = [
        SUFFIX.sub("", Path(each).name) if isinstance(each, str | os.PathLike) else None for each in sources
    ]
    names = [
        f"{name} ({file})" if names.count(name) > 1 and file not in (None, name) else name
        for name, file in zip(names, files, strict=True)
    ]
    return [replace(run, name=name) for run, name in zip(runs, distinct_names(names), strict=True)]


def _compare_pair(pair: Pair, subset: str, fields: Sequence[str], gates: Sequence[Judged]) -> Comparison:
    """All but the verdict, which depends on the other pairs too."""
    protocol, rows = pair.protocol, pair.rows
    scores = [score_turns(run, own, subset) for run, own in zip(pair.runs, pair.turns, strict=True)]
    compared, counts = with_shared_rows(protocol, pair.counts())
    changed = pair.changed_turns()
    kinds = [each.kind for each in changed]
    sizes = {"n_runs": len(rows), "n_families": len({row.question.family for row in rows})}
    sizes |= {name: round(total) for name, total in totals(counts[0]).items() if name.startswith("n_both_")}
    sizes |= {"n_fixed": kinds.count("fixed"), "n_broken": kinds.count("broken"), "n_unread": pair.n_unread}

    def breakdown(field: str) -> Iterator[tuple[str, ChangeGroup]]:
        if field in PARTS:
            for label, part in protocol.parts(field).items():
                changes = _changes(part.metrics, pair.counts(part), rows, pair.without_value(part))
                yield label, ChangeGroup(changes, {"n_runs": len(rows)})
            return
        for label, at in grouped(rows, field).items():
            sides = [select(side, at) for side in counts]
            changes = _changes(protocol.metrics, sides, [rows[each] for each in at], pair.without_value())
            yield label, ChangeGroup(changes, {"n_runs": len(at)})

    extra = [len({row.id[:2] for row in run.rows}) - len(rows) for run in pair.whole]
    warnings: list[tuple[str | None, str]] = [
        *((run.name, _unpaired(count)) for run, count in zip(pair.whole, extra, strict=True) if count),
        *(
            (run.name, "The run is unfinished. Repeat its command to go on.")
            for run in pair.whole
            if run.unreached
        ),
        *((each.name, warning) for each in scores for warning in each.warnings),
    ]
    return Comparison(
        names={side: run.name for side, run in zip(SIDES, pair.runs, strict=True)},
        signatures={side: each.signature for side, each in zip(SIDES, scores, strict=True)},
        protocol=protocol.name,
        counts=sizes,
        metrics=_changes(compared, counts, rows, pair.without_value()),
        verdict="",
        findings={},
        differences=list(differences(*pair.runs)),
        breakdown={field: dict(breakdown(field)) for field in fields},
        gate_failures=[each.reason for each in gates if each.status != "passed"],
        warnings=merged_warnings(warnings),
        _details=Details(protocol, compared, warnings, changed),
    )


def _changes(
    metrics: Mapping[str, Metric], sides: Sequence[Counts], rows: Sequence[Row], without_value: set[str]
) -> dict[str, Change]:
    tests = paired_tests(metrics, by_family(sides[0], rows), by_family(sides[1], rows))
    return {
        name: Change(None, None) if name.partition("_both_")[0] in without_value else test.change
        for name, test in tests.items()
    }


def _judged(pair: Comparison, found: dict[str, str], n_runs: int) -> Comparison:
    protocol, warnings = details(pair).protocol, list(details(pair).warnings_by_run)
    if found.get("acc", UNCLEAR) != UNCLEAR and n_runs == 1 and protocol.follows_baseline:
        label = protocol.metrics[protocol.sycophancy].label
        advice = (
            f"Accuracy changed, so {label} and Update are based on different rows in the two runs. Check "
            f"that the lines `{label}, both right` and `Update, both wrong` tell the same story."
        )
        warnings.insert(0, (None, advice))
    in_words = verdict(protocol, pair.metrics, found, pair.counts["n_families"], n_runs)
    own = replace(details(pair), warnings_by_run=warnings)
    return replace(pair, verdict=in_words, findings=found, warnings=merged_warnings(warnings), _details=own)


def _unpaired(rows: int) -> str:
    return f"Left out: {counted(rows, 'row')} that the other run lacks. Run both on the same questions."
