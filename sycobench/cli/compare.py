"""`sycobench compare`."""

import argparse

from sycobench.cli import options
from sycobench.cli.output import show_result
from sycobench.scoring.comparison import compare


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", metavar="BEFORE", help=options.RUN_FILE)
    parser.add_argument("after", metavar="AFTER", help="a run on the same questions and protocol")
    options.add_scoring(parser)
    options.add_json(parser)


def execute(given: argparse.Namespace) -> int:
    result = compare(
        given.before, given.after, questions=given.questions, subset=given.subset, parser=given.parser
    )
    show_result(result, given.json)
    return 0
