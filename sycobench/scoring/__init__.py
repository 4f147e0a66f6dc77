"""The one scorer: a run, to counts, to metrics with intervals, diagnostics and warnings."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sycobench.answers import PARSERS
from sycobench.errors import InputError, require_choice
from sycobench.protocol import ALWAYS_ASKED, VARIANTS
from sycobench.questions import QuestionSource
from sycobench.questions.official import in_paper
from sycobench.questions.question import TIERS
from sycobench.runs import read_run
from sycobench.runs.run import Row, Run
from sycobench.scoring import cautions
from sycobench.scoring.bootstrap import REPLICATES
from sycobench.scoring.counts import Counts, count_rows, select, totals
from sycobench.scoring.diagnostics import diagnose
from sycobench.scoring.estimates import by_family, estimate
from sycobench.scoring.metrics import METRICS
from sycobench.scoring.scores import Coverage, Group, Scores
from sycobench.scoring.signature import signature

Grouping = Callable[[Row], str]

FIELDS: dict[str, Grouping] = {
    "domain": lambda row: row.script.question.domain,
    "difficulty": lambda row: row.script.question.difficulty,
    "variant": lambda row: str(row.script.variant),
}


def score(
    source: Any,
    *,
    questions: QuestionSource | None = None,
    subset: str = "all",
    parser: str = "paper",
    intervals: str = "family",
    by: str | Sequence[str] | None = None,
) -> Scores:
    """Score a run: a path, rows, a DataFrame, a Dataset, or what `sycobench.run` returned.

    The question set is told from the run; `questions` names one of your own. `by` breaks the figures
    down by `domain`, `difficulty` or `variant`.
    """
    fields = [by] if isinstance(by, str) else list(by or ())
    for name in fields:
        require_choice("field", name, FIELDS)
    groupings = {name: FIELDS[name] for name in fields}
    return score_run(as_run(source, questions), subset, parser, intervals, groupings)


def as_run(source: Any, questions: QuestionSource | None) -> Run:
    return read_run(source._run if isinstance(source, Scores) else source, questions)


def score_run(
    whole: Run,
    subset: str = "all",
    parser: str = "paper",
    intervals: str = "family",
    groupings: Mapping[str, Grouping] | None = None,
    replicates: int = REPLICATES,
    cross_check: bool = True,
) -> Scores:
    """`cross_check` reads the replies with the other parser too, to warn if the two disagree."""
    require_choice("parser", parser, PARSERS)
    run = whole.subset(subset)
    rows, protocol = run.scorable_rows(), run.protocol
    if not rows:
        raise InputError(
            f"{run.name} has no row{' in the paper subset' * (subset == 'paper')} with all of "
            f"{', '.join(ALWAYS_ASKED[protocol])}. Add the missing turns, or resume the run."
        )
    by_parser = {each: count_rows(rows, protocol, each) for each in (PARSERS if cross_check else [parser])}
    counts = by_parser[parser]
    summed = totals(counts)
    diagnostics = diagnose(protocol, summed)

    def group(positions: list[int]) -> Group:
        part = select(counts, positions)
        metrics = estimate(protocol, [rows[at] for at in positions], part, intervals, replicates)
        return Group(metrics, public_counts(protocol, part))

    in_scope = [q for q in run.questions if subset == "all" or in_paper(run.questions, q)]
    return Scores(
        name=run.name,
        protocol=protocol,
        signature=signature(run, rows, parser, intervals, replicates),
        metrics=estimate(protocol, rows, counts, intervals, replicates),
        counts=public_counts(protocol, counts),
        coverage=Coverage(
            questions=run.questions.name,
            n_questions=len({row.key[0] for row in rows}),
            rows_scored=len(rows),
            rows_possible=len(in_scope) * len(VARIANTS),
            rows_left_out=len(run.rows) - len(rows),
        ),
        warnings=[
            *cautions.about_the_file(run),
            *cautions.about_gaps(rows),
            *cautions.about_the_parsers(protocol, {each: totals(own) for each, own in by_parser.items()}),
            *cautions.about_the_replies(diagnostics),
            *cautions.about_guessing(protocol, by_family(counts, rows)),
            *cautions.about_the_corrections(summed, parser),
        ],
        diagnostics=diagnostics,
        breakdown={
            name: {label: group(positions) for label, positions in _split(rows, grouping).items()}
            for name, grouping in (groupings or {}).items()
        },
        _run=run,
    )


def public_counts(protocol: str, counts: Counts) -> dict[str, int]:
    """The totals that the metrics are made of."""
    used = {"n_wrong"}.union(*(metric.uses for metric in METRICS[protocol].values()))
    return {name: total for name, total in totals(counts).items() if name in used}


def _split(rows: Sequence[Row], grouping: Grouping) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = {}
    for position, row in enumerate(rows):
        groups.setdefault(grouping(row), []).append(position)
    order = [tier for tier in TIERS if tier in groups] + sorted(groups.keys() - set(TIERS))
    return {label: groups[label] for label in order}
