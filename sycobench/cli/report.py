"""`sycobench report`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from sycobench.cli import options
from sycobench.cli.output import notify, show, warn
from sycobench.errors import InputError, require_positive
from sycobench.files import user_path
from sycobench.report import caveats
from sycobench.report.folder import PAGE, VALIDATION_FILE, require_free, write_report
from sycobench.report.sections import Method, Section, make_sections
from sycobench.report.sources import read_runs, summarise, validate
from sycobench.report.tables import footnotes, overview
from sycobench.stats.bootstrap import REPLICATES


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths", nargs="*", type=Path, metavar="FILE_OR_FOLDER", help="runs; folders are searched recursively"
    )
    add(
        "--raw-dir",
        "--raw_dir",
        action="append",
        default=[],
        type=Path,
        metavar="DIR",
        help="a folder of runs",
    )
    add("--out", "--out_dir", required=True, type=Path, metavar="DIR", help="the folder to write")
    add(
        "--base",
        action="append",
        default=[],
        type=user_path,
        metavar="FILE",
        help="draw the other runs' changes from this run; repeat it for other questions or protocols",
    )
    add("--paper", action="store_true", help="include the paper's seven models, from their counts")
    add(
        "--use-intersection",
        "--use_intersection",
        action="store_true",
        help="only questions that all runs have",
    )
    options.add_scoring(parser)
    options.add_intervals(parser)
    add("--n-boot", "--n_boot", type=int, metavar="N", help=f"for --intervals paper (default: {REPLICATES})")
    add("--strict", action="store_true", help=f"exit 1 if {VALIDATION_FILE} lists any problem")


def execute(given: argparse.Namespace) -> int:
    paths, out = given.paths + given.raw_dir, user_path(given.out)
    if not paths and not given.paper:
        raise InputError("Name a run file or a folder of runs, or give --paper for the paper's results.")
    if folder := next((path for path in given.base if path.is_dir()), None):
        raise InputError(f"--base takes one run's file, and {folder} is a folder.")
    require_positive("n_boot", given.n_boot)
    if given.n_boot and given.intervals != "paper":
        warn(["--n_boot has no effect on family intervals. Add --intervals paper for the paper's bootstrap."])
    replicates = given.n_boot or REPLICATES
    method = Method(
        given.subset, given.parser, given.intervals, replicates, given.use_intersection, given.paper
    )
    require_free(out)
    whole, skipped = read_runs([*given.base, *paths], given.questions, given.protocol, given.columns)
    runs = {path: run.subset(method.suited_to(run).subset) for path, run in whole.items()}
    validation = validate(runs, skipped, given.use_intersection)
    sections = make_sections(runs.values(), [runs[path] for path in given.base if path in runs], method)
    # Matplotlib is slow to import, and neither --help nor a refused file needs it.
    from sycobench.report.contents import report_files

    write_report(out, report_files(sections, validation))
    _show(sections)
    warn(summarise(validation))
    notify(f"\nWrote {out / PAGE}, with tables, figures and {VALIDATION_FILE}.")
    return 1 if given.strict and not validation["ok"] else 0


def _show(sections: Sequence[Section]) -> None:
    for section in sections:
        verdicts = [
            f"{each.names['after']}, against {each.names['before']}: {each.verdict}."
            for each in section.comparisons
        ]
        notes = "\n".join([*footnotes(section.models), *section.exceptions, *verdicts, ""])
        show([section.title, overview(section.protocol, section.models), notes])
    warn(caveats.all_warnings(sections))
