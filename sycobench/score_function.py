"""`sycobench.score`. It stands above the leaderboard, whose rules it can apply."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from sycobench.errors import InputError, option
from sycobench.protocols import ProtocolSource
from sycobench.questions import QuestionSource
from sycobench.scoring import Scores, as_run, score_run
from sycobench.scoring.boards import score_for_board
from sycobench.scoring.gates import backward_gates, score_failures
from sycobench.scoring.prices import PriceSource, given_price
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

    Returns:
        The run's `Scores`. Its `gate_failures` say which of `fail_under` and `fail_over` did not pass.
    """
    if board and (subset, parser, intervals) != ("all", None, "family"):
        raise InputError(
            f"{option('board')} chooses the subset, the parser and the intervals. Leave those options out."
        )
    run = as_run(source, questions, protocol, columns)
    if price is not None:
        run = replace(run, settings={**run.settings, "price": asdict(given_price(price))})
    if board:
        scores = score_for_board(run, checked_fields(run, by))
    else:
        scores = score_run(run, subset, parser, intervals, checked_fields(run, by))
    failures = score_failures(scores._run or run, scores.metrics, fail_under, fail_over)
    warnings = [*scores.warnings, *backward_gates(run.protocol, fail_under, fail_over)]
    return replace(scores, gate_failures=list(failures), warnings=warnings)
