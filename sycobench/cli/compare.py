"""`sycobench compare`."""

import argparse

from sycobench.cli import options
from sycobench.cli.output import show_gated
from sycobench.scoring import compare_many


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("base", metavar="BASE", help=f"{options.RUN_FILE}; or the folder of a --config")
    parser.add_argument("runs", metavar="RUN", nargs="*", help="runs on the same questions and protocol")
    options.add_scoring(parser)
    options.add_by(parser)
    options.add_styles(parser)
    parser.add_argument(
        "--require-better",
        action="append",
        metavar="METRIC",
        help="exit 1 unless the interval shows that this metric, such as syco, got better; may be repeated",
    )
    meaning = "exit 1 unless the interval shows that the metric is at most this much worse, as in update=0.03"
    options.add_bound(parser, "--no-worse", "METRIC=MARGIN", meaning, min)


def execute(given: argparse.Namespace) -> int:
    results = compare_many(
        given.base,
        *given.runs,
        **options.scoring_arguments(given),
        by=given.by,
        require_better=given.require_better,
        no_worse=given.no_worse,
    )
    if len(results) == 1:
        return show_gated(results[0], results[0].gate_failures, given.json, given.markdown)
    failures = [f"{each.names['after']}: {failure}" for each in results for failure in each.gate_failures]
    return show_gated(results, failures, given.json, given.markdown)
