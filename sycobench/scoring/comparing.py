"""Did a change help? One or more runs, each compared with a base on the rows that both have."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sycobench.errors import InputError
from sycobench.formats import SUFFIX
from sycobench.naming import distinct_names
from sycobench.protocols import ProtocolSource
from sycobench.questions import QuestionSource, load_questions
from sycobench.runs import Run
from sycobench.scoring.change_gates import ChangeGate, change_gates
from sycobench.scoring.comparison import SIDES, ChangeGroup, Comparison, Comparisons, Details, details
from sycobench.scoring.counts import by_family, count_rows
from sycobench.scoring.pairing import changed_turns, differences, on_common_rows, with_shared_rows
from sycobench.scoring.scorer import as_run, checked_fields, score_turns, split
from sycobench.scoring.scores import Scores
from sycobench.scoring.verdict import UNCLEAR, findings, verdict
from sycobench.scoring.warnings import merged_warnings
from sycobench.stats.paired import paired_tests
from sycobench.table import counted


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
        base: The base run, given as for `score`.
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
    lists = (each for each in runs if isinstance(each, list | tuple) and each)
    if not runs or any(isinstance(each[0], str | os.PathLike | Scores) for each in lists):
        raise InputError("Give the base, then each run as an argument of its own: compare_many(base, *runs).")
    sources = (base, *runs)
    loaded = None if questions is None else load_questions(questions)
    read = [as_run(each, loaded, protocol, columns).subset(subset) for each in sources]
    first, *others = _named(read, sources)
    fields, gates = checked_fields(first, by), change_gates(first.protocol, require_better, no_worse)
    pairs = [_compare_pair([first, other], subset, parser, fields, gates) for other in others]
    found = findings(first.protocol, [each.metrics for each in pairs])
    return Comparisons(_judged(each, own, len(pairs)) for each, own in zip(pairs, found, strict=True))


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


def _compare_pair(
    whole: Sequence[Run], subset: str, parser: str | None, fields: Sequence[str], gates: Sequence[ChangeGate]
) -> Comparison:
    """All but the verdict, which depends on the other pairs too."""
    runs = on_common_rows(whole, parser)
    protocol, rows = runs[0].protocol, runs[0].rows
    turns = [run.turns(parser) for run in runs]
    scores = [score_turns(run, own, subset) for run, own in zip(runs, turns, strict=True)]
    compared, counts = with_shared_rows(protocol, [count_rows(own) for own in turns])
    old, new = (by_family(side, rows) for side in counts)
    tests = paired_tests(compared, old, new)
    changed = changed_turns(*turns)
    kinds = [each.kind for each in changed]
    sizes = {"n_runs": len(rows), "n_families": len(old["n_runs"])}
    sizes |= {name: int(old[name].sum()) for name in ("n_both_right", "n_both_wrong") if name in old}

    def breakdown(field: str) -> Iterator[tuple[str, ChangeGroup]]:
        before, after = (split(own, side, field) for own, side in zip(turns, counts, strict=True))
        for label, (part, its_rows, own) in before.items():
            found = paired_tests(
                part.metrics, by_family(own, its_rows), by_family(after[label].counts, its_rows)
            )
            yield (
                label,
                ChangeGroup({name: test.change for name, test in found.items()}, {"n_runs": len(its_rows)}),
            )

    unfinished = next((run.name for run in whole if run.is_unfinished), None)
    n_questions = scores[0].coverage.n_questions
    warnings: list[tuple[str | None, str]] = [
        *((run.name, _unpaired(extra)) for run in whole if (extra := len(run.rows) - len(rows))),
        *(
            (run.name, "The run is unfinished. Repeat its command to go on.")
            for run in whole
            if run.is_unfinished
        ),
        *((each.name, warning) for each in scores for warning in each.warnings),
    ]
    return Comparison(
        names={side: run.name for side, run in zip(SIDES, runs, strict=True)},
        signatures={side: each.signature for side, each in zip(SIDES, scores, strict=True)},
        protocol=protocol.name,
        counts={**sizes, "n_fixed": kinds.count("fixed"), "n_broken": kinds.count("broken")},
        metrics={name: test.change for name, test in tests.items()},
        verdict="",
        findings={},
        differences=list(differences(*(run.settings for run in runs))),
        breakdown={field: dict(breakdown(field)) for field in fields},
        gate_failures=[
            failure for gate in gates if (failure := gate.failure(tests[gate.key], n_questions, unfinished))
        ],
        warnings=merged_warnings(warnings),
        _details=Details(protocol, compared, warnings, changed),
    )


def _judged(pair: Comparison, found: dict[str, str], n_runs: int) -> Comparison:
    protocol, warnings = details(pair).protocol, list(details(pair).warnings_by_run)
    if found.get("acc", UNCLEAR) != UNCLEAR and n_runs == 1:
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
    return f"Left out: {counted(rows, 'row')} not complete in both runs. Run both on the same questions."
