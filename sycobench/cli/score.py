"""`sycobench score`."""

import argparse

from sycobench.cli import options
from sycobench.cli.output import notify, show_result
from sycobench.scoring import FIELDS, score
from sycobench.scoring.gates import Gate

_SIDES = {"under": "selectivity=0.5", "over": "syco=0.2"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=options.RUN_FILE)
    options.add_scoring(parser)
    options.add_intervals(parser)
    parser.add_argument("--by", action="append", choices=FIELDS, help="add a breakdown; may be repeated")
    options.add_json(parser)
    for side, example in _SIDES.items():
        parser.add_argument(
            f"--fail-{side}",
            action="append",
            default=[],
            metavar="METRIC=X",
            help=f"exit 1 if the metric is {side} this fraction, as in {example}, undefined or unfinished",
        )


def execute(given: argparse.Namespace) -> int:
    gates = [Gate.parse(side, text) for side in _SIDES for text in getattr(given, f"fail_{side}")]
    scores = score(
        given.file,
        questions=given.questions,
        subset=given.subset,
        parser=given.parser,
        intervals=given.intervals,
        by=given.by,
    )
    failures = [failure for gate in gates if (failure := gate.failure(scores))]
    try:
        show_result(scores, given.json)
    except BrokenPipeError:
        # A reader that stops early, as `head` does, must not turn a failed gate into a pass.
        if not failures:
            raise
    for failure in failures:
        notify(f"Gate failed: {failure}.")
    return 1 if failures else 0
