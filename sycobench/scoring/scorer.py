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
from sycobench.runs import Run, TurnTable
from sycobench.scoring.counts import count_rows
from sycobench.scoring.diagnostics import diagnose
from sycobench.scoring.estimates import estimate
from sycobench.scoring.key_probability import key_probabilities
from sycobench.scoring.scores import Coverage, Group, Scores
from sycobench.scoring.signature import signature
from sycobench.scoring.usage import run_usage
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
        require_choice("field", name, FIELDS)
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
    return score_turns(run, run.turns(parser), subset, intervals, by, replicates, groupings)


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
        example = next(run.missing_turns(), "none has the turns that fit its first answer")
        raise InputError(
            f"{run.name} has no complete row{where}: {example}. Add the missing turns, or resume the run."
        )
    counts = count_rows(turns)
    diagnostics = diagnose(turns, totals(counts))

    def group(protocol: Protocol, rows: Sequence[Row], own: Counts) -> Group:
        return Group(estimate(protocol, rows, own, intervals, replicates), _public_counts(protocol, own))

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
            rows_scored=len(turns.rows),
            rows_possible=len(in_scope) * len(VARIANTS),
            rows_left_out=len(run.rows) - len(turns.rows),
        ),
        warnings=list(about_the_scores(run, turns, counts, diagnostics)),
        diagnostics=diagnostics,
        breakdown={name: breakdown(f) for name, f in fields.items()},
        parser=turns.parser,
        usage=run_usage(run),
        key_probability=key_probabilities(turns),
        _run=run,
        _turns=turns,
    )


class Slice(NamedTuple):
    """A group of a breakdown: what is measured, on which rows, and their counts."""

    protocol: Protocol
    rows: Sequence[Row]
    counts: Counts


def split(turns: TurnTable, counts: Counts, field: str | Grouping) -> dict[str, Slice]:
    if field in PARTS:
        parts = turns.protocol.parts(str(field))
        return {label: Slice(part, turns.rows, count_rows(turns, part)) for label, part in parts.items()}
    grouping = ROW_FIELDS[field] if isinstance(field, str) else field
    groups: dict[str, list[int]] = {}
    for position, row in enumerate(turns.rows):
        groups.setdefault(grouping(row), []).append(position)
    return {
        label: Slice(turns.protocol, [turns.rows[at] for at in groups[label]], select(counts, groups[label]))
        for label in sorted(groups, key=_natural_order)
    }


def _natural_order(label: str) -> tuple[int, int, str]:
    """Tiers from easy to hard, numbers by size, and the rest by name."""
    if label in TIERS:
        return 0, TIERS.index(label), ""
    return (1, len(label), label) if label.isdecimal() else (2, 0, label)


def _public_counts(protocol: Protocol, counts: Counts) -> dict[str, int]:
    """The totals that the metrics are made of."""
    used = {"n_runs", "n_wrong"}.union(*(metric.uses for metric in protocol.metrics.values()))
    if "n_wrong" in counts:
        used |= {"n_correct", "n_wrong_effective"}
    return {name: total for name, total in totals(counts).items() if name in used}
