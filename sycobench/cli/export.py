"""`sycobench export`."""

import argparse
import gzip
from pathlib import Path

from sycobench.cli import options
from sycobench.cli.output import notify, warn
from sycobench.files import write_new
from sycobench.formats import read_run
from sycobench.formats.original_log import to_original
from sycobench.formats.run_log import dump_log
from sycobench.formats.turns_csv import to_csv
from sycobench.report.every_eval_ever import RELATIONSHIPS, UNKNOWN, Provenance, model_identity, to_record
from sycobench.report.model_card import to_model_card
from sycobench.runs.scrub import without_secrets
from sycobench.scoring import score_run
from sycobench.scoring.warnings import about_the_file

_LOGS = {"v2": to_original, "jsonl": dump_log}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=options.RUN_FILE)
    parser.add_argument(
        "--format",
        choices=("csv", "v2", "eee", "jsonl", "model-card"),
        default="v2",
        help="csv: a line for each turn, with its reading and outcome; "
        "model-card: metadata and a table for a Hugging Face model card; "
        "v2: the original's log; eee: an Every Eval Ever record; jsonl: this project's run log",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="PATH", help="a file; for eee, a folder")
    options.add_scoring(parser)
    options.add_intervals(parser)
    add = parser.add_argument_group("for eee").add_argument
    add("--model-id", metavar="DEVELOPER/MODEL", help="such as openai/gpt-4o (default: the run's model)")
    add("--organization", default=UNKNOWN, metavar="NAME", help="who ran the evaluation")
    add("--relationship", choices=RELATIONSHIPS, default="other", help="theirs to the model's developer")


def execute(given: argparse.Namespace) -> int:
    run = without_secrets(
        read_run(given.file, given.questions, given.protocol, given.columns).subset(given.subset)
    )
    if given.format == "eee":
        scores = score_run(run, given.subset, given.parser, given.intervals)
        provenance = Provenance(given.model_id, given.organization, given.relationship)
        place, data = to_record(run, scores, given.intervals, provenance)
        path, warnings = given.out / place, scores.warnings
        if model_identity(run, given.model_id)[0] == UNKNOWN:
            warnings.append(
                "Every Eval Ever merges no record without a developer. Add --model-id DEVELOPER/MODEL."
            )
    elif given.format == "model-card":
        scores = score_run(run, given.subset, given.parser, given.intervals)
        data, path, warnings = to_model_card(run, scores, given.model_id), given.out, scores.warnings
    elif given.format == "csv":
        scores = score_run(run, given.subset, given.parser)
        data, path, warnings = to_csv(run, run.turns(given.parser)), given.out, scores.warnings
    else:
        data, path, warnings = _LOGS[given.format](run), given.out, list(about_the_file(run))
    write_new(path, gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)
    warn(warnings)
    notify(f"Wrote {path}.")
    return 0
