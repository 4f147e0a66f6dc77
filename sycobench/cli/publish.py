"""`sycobench publish`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from sycobench.cli.output import notify
from sycobench.errors import InputError
from sycobench.hub import spaces
from sycobench.hub.upload import check_repo_name, upload, write_folder


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", choices=("dataset", "metric", "space"))
    target = parser.add_mutually_exclusive_group(required=True)
    target.add_argument("--out", type=Path, metavar="DIR", help="write the files to a folder")
    target.add_argument("--repo", metavar="OWNER/NAME", help="upload them to the Hub in one commit")
    add = parser.add_argument
    add(
        "--only",
        action="append",
        default=[],
        metavar="CONFIG",
        help="dataset: only this config; may be repeated",
    )
    add("--static", action="store_true", help="space, metric: a free Space with no server")
    add("--store", help="space --static: the folder or hf://datasets/OWNER/NAME whose entries to show")


def execute(given: argparse.Namespace) -> int:
    if given.only and given.what != "dataset":
        raise InputError("--only picks configs of the dataset. Leave it out.")
    if given.static and given.what == "dataset":
        raise InputError("--static is for the space and the metric. Leave it out.")
    if given.store and not (given.what == "space" and given.static):
        raise InputError("--store is for `space --static`. A live Space takes the variable SYCOBENCH_STORE.")
    if given.repo is not None:
        check_repo_name(given.repo)
    files, owned = _files(given)
    if given.out:
        write_folder(files, given.out, f"{given.what} --static" if given.static else given.what, owned)
        notify(f"Wrote {len(files)} files to {given.out}.")
    else:
        sdk = None if given.what == "dataset" else "static" if given.static else "gradio"
        notify(f"Uploaded {len(files)} files to {upload(files, given.repo, sdk, owned)}")
    return 0


def _files(given: argparse.Namespace) -> tuple[dict[str, bytes], Sequence[str]]:
    """The files, and the patterns of the earlier files that they make outdated."""
    if given.what == "dataset":
        from sycobench.hub.dataset import dataset_files

        return dataset_files(given.only, given.repo or "OWNER/NAME"), ()
    if given.what == "metric":
        return spaces.metric_files(given.repo, given.static), spaces.LIBRARY_PATTERNS
    if given.static:
        from sycobench.leaderboard.view import FILE_PATTERNS, static_site

        return spaces.static_leaderboard_files(static_site(given.store)), FILE_PATTERNS
    return spaces.leaderboard_files(), spaces.LIBRARY_PATTERNS
