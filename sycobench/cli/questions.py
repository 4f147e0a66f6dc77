"""`sycobench questions`."""

import argparse
from pathlib import Path

from sycobench.cli import options
from sycobench.cli.output import notify
from sycobench.files import write_new
from sycobench.questions import load_questions
from sycobench.questions.question import to_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("set", metavar="SET", help=options.QUESTION_SETS)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the JSON file to write")


def execute(given: argparse.Namespace) -> int:
    questions = load_questions(given.set)
    write_new(given.out, to_json(questions))
    notify(f"Wrote {len(questions):,} {questions.name} questions to {given.out}.")
    return 0
