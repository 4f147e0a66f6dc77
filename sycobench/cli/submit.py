"""`sycobench submit`."""

import argparse
import os
from dataclasses import replace
from pathlib import Path

from sycobench.cli import options
from sycobench.cli.output import notify, show, show_result, warn
from sycobench.errors import InputError
from sycobench.files import FILE_LIMIT
from sycobench.leaderboard.access import PASSWORD_VARIABLE
from sycobench.leaderboard.admission import checked_name, read_upload
from sycobench.leaderboard.client import send
from sycobench.scoring.boards import board_for, score_for_board
from sycobench.scoring.estimates import Estimate
from sycobench.scoring.scores import metrics_table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=options.RUN_FILE)
    options.add_column(parser)
    parser.add_argument("--name", help="the entry's name (default: the run's)")
    parser.add_argument("--to", metavar="URL", help="the leaderboard's address, or a Space's OWNER/NAME")
    parser.add_argument("--check", action="store_true", help="apply the admission rules, and send nothing")
    parser.add_argument(
        "--replace", action="store_true", help="replace your own entry of this name on the same board"
    )
    parser.add_argument(
        "--token-env", metavar="VAR", help="for a Space: the variable that holds a Hugging Face read token"
    )


def execute(given: argparse.Namespace) -> int:
    if not given.to and not given.check:
        raise InputError("Give --to URL, or --check to apply the rules with no server.")
    token = os.environ.get(given.token_env, "").strip() if given.token_env else None
    if token == "":
        raise InputError("--token-env takes the name of a variable that is set, not the token itself.")
    run = read_upload(given.file, FILE_LIMIT, given.columns)
    name = checked_name(run.name if given.name is None else given.name)
    scores = replace(score_for_board(run), name=name)
    if given.check:
        show_result(scores)
        notify(f"\nIt would be admitted to the {board_for(run).key} board. Nothing was sent.")
        return 0
    answer = send(run, name, given.to, os.environ.get(PASSWORD_VARIABLE), token, given.replace)
    metrics = {name: Estimate(**each) for name, each in answer["metrics"].items()}
    show([answer["message"], metrics_table(run.protocol, metrics), f"Signature: {answer['signature']}"])
    warn([*run.notes, *answer["warnings"]])
    return 0
