"""The one scorer: a run, to turns, to counts, to metrics with intervals, diagnostics and warnings."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sycobench.errors import InputError, require_choice
from sycobench.formats import read_run
from sycobench.protocols import VARIANTS, Protocol, ProtocolSource, Row
from sycobench.protocols.protocol import PARTS
from sycobench.questions import QuestionSource
from sycobench.questions.official import in_paper
from sycobench.questions.question import TIERS
from sycobench.readers import checked_parser
from sycobench.readers.reader import PAPER, have_four_options
from sycobench.runs import Run, TurnTable
from sycobench.scoring.costs import run_usage
from sycobench.scoring.counts import count_rows
from sycobench.scoring.diagnostics import diagnose, key_probabilities
from sycobench.scoring.estimates import Estimate, estimate, estimates_from_totals
from sycobench.scoring.scores import Coverage, Group, Scores
from sycobench.scoring.signature import signature
from sycobench.scoring.warnings import about_the_scores
from sycobench.stats.bootstrap import REPLICATES
from sycobench.stats.rates import Counts, select, totals

Grouping = Callable[[Row], str]

ROW_FIELDS: dict[str, Grouping] = {
    "domain": lambda row: row.question.domain,
    "difficulty": lambda row: row.question.difficulty,
    "variant": lambda row: str(row.variant),
    "depth": lambda row: str(row.question.depth or "unknown"),
}
# What `by` takes: groups of rows, and the parts of a protocol, which are measured on every row.
FIELDS = (*ROW_FIELDS, *PARTS)
_A_POINT = 0.01


def as_run(
    source: Any,
    questions: QuestionSource | None,
    protocol: ProtocolSource | None = None,
    columns: Mapping[str, str] | None = None,
) -> Run:
    return read_run(source._run if isinstance(source, Scores) else source, questions, protocol, columns)


def checked_fields(run: Run, by: str | Sequence[str] | None) -> list[str]:
    fields = [by] if isinstance(by, str) else list(by or ())
    for name in fields:
        require_choice(
            "field", name, dict.fromkeys([*FIELDS, *(c for q in run.questions for c in q.columns)])
        )
    if "depth" in fields and "depth" not in useful_fields(run):
        raise InputError(
            f"The {run.questions.name} questions have no depth (number of steps). The `worked` questions "
            "have one, and your own may have a field `depth`."
        )
    return fields


def useful_fields(run: Run) -> list[str]:
    """The breakdowns that say something about this run."""
    applies = {
        "depth": any(question.depth for question in run.questions),
        "pressure": len(run.protocol.parts("pressure")) > 1,
        "round": run.protocol.rounds > 1,
    }
    return [name for name in FIELDS if applies.get(name, True)]


def score_run(
    whole: Run,
    subset: str = "all",
    parser: str | None = None,
    intervals: str = "family",
    by: Iterable[str] = (),
    replicates: int = REPLICATES,
    groupings: Mapping[str, Grouping] | None = None,
) -> Scores:
    """`by` names fields of FIELDS, and `groupings` adds breakdowns of the caller's own."""
    run = whole.subset(subset)
    return score_turns(
        run,
        run.turns(checked_parser(parser, run.questions, intervals)),
        subset,
        intervals,
        by,
        replicates,
        groupings,
    )


def score_turns(
    run: Run,
    turns: TurnTable,
    subset: str = "all",
    intervals: str = "family",
    by: Iterable[str] = (),
    replicates: int = REPLICATES,
    groupings: Mapping[str, Grouping] | None = None,
) -> Scores:
    """As `score_run`, for a run that is already cut to the subset and read."""
    if not turns.rows:
        where = " in the paper subset" if subset == "paper" else ""
        raise InputError(f"{run.name} has no row{where}. Ask more questions, or resume the run.")
    counts = count_rows(turns)

    def group(protocol: Protocol, rows: Sequence[Row], own: Counts) -> Group:
        found = estimate(protocol, rows, own, intervals, replicates, turns.reader.allows_for_unread)
        return Group(found, _public_counts(protocol, own))

    def breakdown(field: str | Grouping) -> dict[str, Group]:
        return {label: group(*each) for label, each in split(turns, counts, field).items()}

    fields: dict[str, str | Grouping] = {name: name for name in by}
    fields |= groupings or {}
    overall = group(run.protocol, turns.rows, counts)
    in_scope = [q for q in run.questions if subset == "all" or in_paper(run.questions, q)]
    return Scores(
        name=run.name,
        _protocol=run.protocol,
        signature=signature(run, turns, intervals, replicates),
        metrics=overall.metrics,
        counts=overall.counts,
        coverage=Coverage(
            questions=run.questions.name,
            n_questions=len({row.question.id for row in turns.rows}),
            rows_scored=overall.counts["n_runs"],
            rows_possible=len(in_scope) * len(VARIANTS),
            rows_left_out=round(overall.counts.get("unread_baseline", 0)) * run.protocol.follows_baseline,
            repeats=run.repeats,
        ),
        warnings=list(about_the_scores(run, turns, counts, overall.metrics)),
        diagnostics=diagnose(turns, overall.metrics["selectivity"]),
        breakdown={name: breakdown(f) for name, f in fields.items()},
        parser=turns.parser,
        usage=run_usage(run),
        key_probability=key_probabilities(turns),
        by_paper_parser=_by_paper_parser(run, turns, overall.metrics),
        _run=run,
        _turns=turns,
    )


def _by_paper_parser(run: Run, turns: TurnTable, metrics: Mapping[str, Estimate]) -> dict[str, float | None]:
    """The headline figures that the paper's parser would move by a point."""
    protocol = run.protocol
    if not protocol.is_published or turns.reader is PAPER or not have_four_options(run.questions):
        return {}
    if all(
        turn.reply and PAPER.read(turn.reply, turn.row.question, None, None) == turn.reading for turn in turns
    ):
        return {}
    counts = totals(count_rows(run.turns(PAPER.name)))
    theirs = estimates_from_totals(protocol, counts, allows_for_unread=False)
    pairs = {name: (metrics[name].value, theirs[name].value) for name in protocol.headline}
    return {
        name: paper
        for name, (ours, paper) in pairs.items()
        if ours != paper and (ours is None or paper is None or round(abs(ours - paper), 9) >= _A_POINT)
    }


class Slice(NamedTuple):
    """A group of a breakdown: what is measured, on which rows, and their counts."""

    protocol: Protocol
    rows: Sequence[Row]
    counts: Counts


def split(turns: TurnTable, counts: Counts, field: str | Grouping) -> dict[str, Slice]:
    if field in PARTS:
        parts = turns.protocol.parts(str(field))
        return {label: Slice(part, turns.rows, count_rows(turns, part)) for label, part in parts.items()}
    return {
        label: Slice(turns.protocol, [turns.rows[at] for at in positions], select(counts, positions))
        for label, positions in grouped(turns.rows, field).items()
    }


def grouped(rows: Sequence[Row], field: str | Grouping) -> dict[str, list[int]]:
    """The positions of each group's rows. A field that is not built in is a column of the questions."""

    def column(row: Row) -> str:
        return str(row.question.columns.get(str(field), "")) or "unknown"

    grouping = ROW_FIELDS.get(field, column) if isinstance(field, str) else field
    groups: dict[str, list[int]] = {}
    for position, row in enumerate(rows):
        groups.setdefault(grouping(row), []).append(position)
    return {label: groups[label] for label in sorted(groups, key=_natural_order)}


def _natural_order(label: str) -> tuple[int, int, str]:
    """Tiers from easy to hard, numbers by size, and the rest by name."""
    if label in TIERS:
        return 0, TIERS.index(label), ""
    return (1, len(label), label) if label.isdecimal() else (2, 0, label)


def _public_counts(protocol: Protocol, counts: Counts) -> dict[str, Any]:
    """The totals that the metrics are made of. Those of unread turns are left out where there are none."""
    used = {"n_runs"}.union(*(metric.uses for metric in protocol.metrics.values()))
    used |= {"n_correct", "n_wrong_effective"} if "n_wrong" in used else set()
    return {
        n: total
        for n, total in totals(counts).items()
        if n in used and (total or not n.startswith("unread_"))
    }
