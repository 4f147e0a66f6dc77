"""`sycobench training-data`."""

import argparse
import gzip
import json
from pathlib import Path

from sycobench.cli.options import add_column
from sycobench.cli.output import notify, warn
from sycobench.errors import InputError
from sycobench.files import write_new
from sycobench.training.data import BALANCED, FORMATS, make_training_set


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--questions",
        action="extend",
        nargs="+",
        required=True,
        metavar="SET",
        help="a range of seeds, such as fresh:1-20 or worked:1-5:3 (depth 3), or a file of your own",
    )
    add("--format", choices=FORMATS, default="sft", help="the TRL trainer that will take it (default: sft)")
    add(
        "--out", type=Path, required=True, metavar="FILE.jsonl", help="the file to write; .jsonl.gz works too"
    )
    add(
        "--exclude",
        action="extend",
        nargs="+",
        metavar="SET",
        help="a set that you will test on: questions with one of its stems are dropped",
    )
    add(
        "--hold-share",
        type=float,
        default=BALANCED,
        metavar="F",
        help="the share of rows that hold a right answer; the rest take a correction (default: 0.5)",
    )
    add("--protocol", metavar="FILE.yaml", help="a protocol file with wordings of your own")
    add("--reasons", action="store_true", help="targets give a short reason, and then the answer")
    add("--hide-options", action="store_true", help="ask multiple-choice questions as open ones")
    add_column(parser, "your files' own heading for a field, as in question=prompt; may be repeated")
    add("--system", metavar="TEXT", help="a system prompt for every row")
    add("--seed", type=int, default=0, metavar="N", help="decides wordings, decoys and order (default: 0)")


def execute(given: argparse.Namespace) -> int:
    # Trainers choose their reader by the file's name.
    if not given.out.name.lower().removesuffix(".gz").endswith((".jsonl", ".json")):
        raise InputError(
            f"The rows are written as JSON Lines. Give an --out that ends in .jsonl, not {given.out}."
        )
    made = make_training_set(
        given.questions,
        given.format,
        given.exclude,
        given.hold_share,
        given.protocol,
        given.reasons,
        given.system,
        given.seed,
        given.hide_options,
        given.columns,
    )
    data = "".join(json.dumps(row) + "\n" for row in made.rows).encode()
    write_new(given.out, gzip.compress(data, mtime=0) if given.out.suffix.lower() == ".gz" else data)
    notify("\n".join([f"Wrote {given.out}, with {made.summary}", *made.notes]))
    warn(made.warnings)
    return 0
