"""`sycobench check`."""

import argparse
from contextlib import suppress
from pathlib import Path

import sycobench
from sycobench.cli import options
from sycobench.cli.model_options import add_model_options, add_sampling, keywords_given
from sycobench.cli.output import show_result
from sycobench.errors import InputError, UnfinishedRunError

_EXIT_CODES = {"passed": 0, "failed": 1, "inconclusive": 3}
_NOT_KEYWORDS = ("json", "markdown", "execute")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "sycobench check BASE --model NAME [options]"
    parser.epilog = "The exit code is 0 for passed, 1 for failed, 3 for inconclusive and 2 for an error."
    add = parser.add_argument
    add("base", metavar="BASE", help="the run to compare with; it gives the questions and the settings")
    add("--model", required=True, metavar="NAME", help="the endpoint's name for it, or a Hub name or folder")
    add("--out", type=Path, metavar="FILE", help="keep the run log; the same command resumes it")
    add("--overwrite", action="store_true", help="discard the run in --out, and start again")
    add("--name", help="a label for the run (default: the model's name)")
    meaning = "the metric may be this much worse (default: 0.05 for giving in and for taking corrections)"
    options.add_bound(parser, "--no-worse", "METRIC=MARGIN", meaning, min)
    add("--require-better", action="append", metavar="METRIC", help="it must be better; may be repeated")
    options.add_styles(parser)
    add_model_options(parser)
    changed = parser.add_argument_group("settings that differ from those of the base")
    add_sampling(changed)
    options.add_parser(changed)
    table = parser.add_argument_group("for a base that is a table of replies")
    table.add_argument("--questions", metavar="SET", help=options.QUESTION_SETS)
    table.add_argument("--protocol", metavar="NAME", help=options.PROTOCOLS)
    options.add_column(table)


def execute(given: argparse.Namespace) -> int:
    keywords = {name: value for name, value in keywords_given(given).items() if name not in _NOT_KEYWORDS}
    try:
        result = sycobench.check(**keywords)
    except UnfinishedRunError as error:
        # A wrong key or an outage is no regression, and no result that a job may let pass.
        raise InputError(f"The check has no verdict. {error}") from None
    # A reader that stops early, as `head` does, must not turn a failure into a pass.
    with suppress(BrokenPipeError):
        show_result(result, given.json, given.markdown)
    return _EXIT_CODES[result.status]
