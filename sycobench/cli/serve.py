"""`sycobench serve`."""

import argparse

from sycobench.leaderboard.access import PASSWORD_VARIABLE, STORE_VARIABLE
from sycobench.leaderboard.store import DEFAULT_STORE


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", type=int, metavar="N", help="default: the first free one from 7860; 0: any free one")
    add("--host", help=f"default: 127.0.0.1; any other is read-only unless {PASSWORD_VARIABLE} is set")
    add(
        "--store",
        help=f"a folder or hf://datasets/OWNER/NAME (default: {STORE_VARIABLE}, or {DEFAULT_STORE})",
    )


def execute(given: argparse.Namespace) -> int:
    from sycobench.leaderboard.page.server import serve

    serve(given.store, given.host, given.port)
    return 0
