"""`sycobench score`."""

import argparse

from sycobench.cli import options
from sycobench.cli.model_options import add_model_options, model_arguments
from sycobench.cli.output import show_gated
from sycobench.score_function import score


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=options.RUN_FILE)
    options.add_scoring(parser)
    options.add_intervals(parser)
    parser.add_argument(
        "--board",
        action="store_true",
        help="give exactly the leaderboard's figures; the run must be complete",
    )
    options.add_by(parser)
    parser.add_argument(
        "--details", action="store_true", help="also print every metric, the flips and the tokens"
    )
    options.add_price(parser)
    options.add_styles(parser)
    for side, example, strictest in (("under", "selectivity=0.5", max), ("over", "syco=0.2", min)):
        meaning = f"exit 1 if the metric is {side} this fraction (as in {example}), at worst, or has no value"
        options.add_bound(parser, f"--fail-{side}", "METRIC=X", meaning, strictest)
    meaning = "a model, by name or YAML file, that reads the replies that the rules leave unread"
    parser.add_argument("--judge", metavar="MODEL", help=meaning)
    add_model_options(parser, "how the judge is reached")


def execute(given: argparse.Namespace) -> int:
    scores = score(
        given.file,
        **options.scoring_arguments(given),
        intervals=given.intervals,
        board=given.board,
        by=given.by,
        price=given.price,
        fail_under=given.fail_under,
        fail_over=given.fail_over,
        judge=given.judge,
        **{name: value for name, value in model_arguments(given).items() if name != "price"},
    )
    return show_gated(
        scores.details() if given.details else scores, scores.gate_failures, given.json, given.markdown
    )
