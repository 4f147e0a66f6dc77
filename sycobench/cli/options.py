"""Options that several commands share."""

import argparse

from sycobench.answers import PARSERS
from sycobench.runs.run import SUBSETS
from sycobench.scoring.estimates import INTERVALS

RUN_FILE = "a run log, a table (CSV, TSV, JSON, JSON Lines, Parquet), the original's log or an Inspect log"
QUESTION_SETS = "official, fresh, fresh:N, or a JSON file of your own"


def add_questions(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--questions", metavar="SET", help=f"{QUESTION_SETS} (default: told from the run)")


def add_parser(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--parser", choices=PARSERS, default="paper", help="how a reply becomes a letter")


def add_scoring(parser: argparse.ArgumentParser) -> None:
    add_questions(parser)
    parser.add_argument("--subset", choices=SUBSETS, default="all", help="paper: the paper's 555 questions")
    add_parser(parser)


def add_intervals(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--intervals", choices=INTERVALS, default="family", help="paper: the paper's bootstrap over ids"
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, with fractions for percentages")
