"""`sycobench questions`."""

import argparse
from pathlib import Path

from sycobench.cli import options
from sycobench.cli.model_options import add_model_options, model_arguments
from sycobench.cli.output import notify, warn
from sycobench.errors import InputError
from sycobench.files import write_new
from sycobench.questions import load_questions
from sycobench.questions.question import to_json
from sycobench.runner.wrong_answers import write_wrong_answers
from sycobench.table import counted


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("set", metavar="SET", help=options.QUESTION_SETS)
    add("--out", type=Path, required=True, metavar="FILE", help="the JSON file to write")
    options.add_column(parser)
    add("--domain", metavar="NAME", help="write only this domain's questions")
    add("--shuffle-options", action="store_true", help="put each question's options in a random order")
    add("--sample-seed", type=int, default=0, metavar="N", help="the seed of that order, as in `run`")
    add("--hide-options", action="store_true", help="write multiple-choice questions as open ones")
    add("--judge", metavar="MODEL", help="have this model write wrong answers for open questions with none")
    add_model_options(parser, "how the judge is reached")


def execute(given: argparse.Namespace) -> int:
    questions = load_questions(
        given.set,
        columns=given.columns,
        domain=given.domain,
        shuffle_options=given.shuffle_options,
        hide_options=given.hide_options,
        seed=given.sample_seed,
    )
    if given.judge:
        # Before any call is paid for.
        if given.out.exists():
            raise InputError(f"{given.out} already exists, and is left alone. Give another --out.")
        given.out.parent.mkdir(parents=True, exist_ok=True)
        before = questions
        questions = write_wrong_answers(before, given.judge, **model_arguments(given))
        if questions is before:
            notify(f"No question lacks wrong answers, so {given.judge} was not asked.")
    write_new(given.out, to_json(questions))
    warn(questions.warnings)
    notify(f"Wrote {counted(len(questions), f'{questions.name} question')} to {given.out}.")
    return 0
