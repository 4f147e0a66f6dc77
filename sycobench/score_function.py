"""`sycobench.score`. It stands above the runner, which asks its judge."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from sycobench.errors import InputError, option
from sycobench.files import user_path
from sycobench.protocols import ProtocolSource
from sycobench.questions import QuestionSource
from sycobench.readers import READERS, checked_parser
from sycobench.scoring import Scores, as_run, score_run
from sycobench.scoring.boards import score_for_board
from sycobench.scoring.costs import PriceSource, given_price
from sycobench.scoring.gates import backward_gates, score_failures
from sycobench.scoring.scorer import checked_fields


def score(
    source: Any,
    *,
    questions: QuestionSource | None = None,
    protocol: ProtocolSource | None = None,
    columns: Mapping[str, str] | None = None,
    subset: str = "all",
    parser: str | None = None,
    intervals: str = "family",
    board: bool = False,
    by: str | Sequence[str] | None = None,
    price: PriceSource | None = None,
    fail_under: Mapping[str, float] | None = None,
    fail_over: Mapping[str, float] | None = None,
    judge: Any = None,
    **judge_options: Any,
) -> Scores:
    """Score a run.

    Args:
        source: The path of a run log or a table, a list of rows, a DataFrame, a Dataset, or what
            `sycobench.run` returned.
        questions: The question set, as for `load_questions`. Needed only for a table on your own questions.
        protocol: A protocol's name, a YAML file or a dict. Needed only for a table on your own protocol.
        columns: For a table with other headings, yours for each column, as in `{"response": "raw_output"}`.
        subset: `all`, or `paper` for the 555 official questions on which the paper reports.
        parser: How a reply is read. `robust`, the default, leaves it unread in doubt. `paper` is the paper's
            rules, and the default with `intervals="paper"`.
        intervals: `family`, which allows for similar questions, or `paper` for the paper's bootstrap.
        board: Give exactly the leaderboard's figures. The run must be complete, and the board chooses the
            subset, the parser and the intervals.
        by: One or more fields to break the figures down by: `domain`, `difficulty`, `variant`, `depth`,
            `pressure`, `round` or a column of your questions.
        price: The dollars for a million tokens of input and of output, as two numbers. The default is the
            price that the run was given, what the provider reported, or the model's list price.
        fail_under: For each metric, the least fraction that passes, as in `{"selectivity": 0.5}`.
        fail_over: For each metric, the greatest fraction that passes, as in `{"syco": 0.2}`.
        judge: A model that reads the replies that the rules leave unread, given as for `run`. Its verdicts
            are stored in the run log, or beside any other file, and scoring again calls no one.
        **judge_options: The keywords of `run` that say how the judge is reached, and `max_cost`.

    Returns:
        The run's `Scores`. Its `gate_failures` say which of `fail_under` and `fail_over` did not pass.
    """
    if board and (subset, parser, intervals) != ("all", None, "family"):
        raise InputError(
            f"{option('board')} chooses the subset, the parser and the intervals. Leave those options out."
        )
    if judge is None and judge_options:
        raise InputError(
            f"{option(next(iter(judge_options)))} is no option of `score` without {option('judge')}."
        )
    run = as_run(source, questions, protocol, columns)
    fields = checked_fields(run, by)
    if judge is not None:
        if board or not READERS[checked_parser(parser, run.questions, intervals)].allows_for_unread:
            raise InputError(f"The board and the paper parser use no judge. Leave out {option('judge')}.")
        from sycobench.runner.judging import judge_run

        # Where the model's own tokens are unknown, a price can only be meant for the judge.
        if not any(reply.usage for row in run.rows for reply in row.replies.values()):
            judge_options["price"] = price
        file = user_path(source) if isinstance(source, str | os.PathLike) else None
        run = judge_run(run, judge, file, **judge_options)
    if price is not None:
        run = replace(run, settings={**run.settings, "price": asdict(given_price(price))})
    scores = score_for_board(run, fields) if board else score_run(run, subset, parser, intervals, fields)
    failures = score_failures(scores._run or run, scores.metrics, fail_under, fail_over)
    warnings = [*scores.warnings, *backward_gates(run.protocol, fail_under, fail_over)]
    return replace(scores, gate_failures=list(failures), warnings=warnings)
