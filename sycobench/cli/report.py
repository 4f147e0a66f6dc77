"""`sycobench report`."""

import argparse
from dataclasses import replace
from pathlib import Path

from sycobench.cli import options
from sycobench.cli.output import notify, show, warn
from sycobench.errors import InputError, require_positive
from sycobench.report.folder import PAGE, chart_orders, require_free, write_report
from sycobench.report.painter import start_painter
from sycobench.report.sections import Method, make_sections
from sycobench.report.sources import VALIDATION_FILE, read_runs
from sycobench.report.tables import footnotes, overview
from sycobench.report.validation import summarise, validate
from sycobench.scoring.bootstrap import REPLICATES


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
    paths = given.paths + given.raw_dir
    if not paths and not given.paper:
        raise InputError("Name a run file or a folder of runs, or give --paper for the paper's results.")
    require_positive("n_boot", given.n_boot)
    if given.n_boot and given.intervals != "paper":
        warn(["--n_boot has no effect on family intervals. Add --intervals paper for the paper's bootstrap."])
    replicates = given.n_boot or REPLICATES
    method = Method(
        given.subset, given.parser, given.intervals, replicates, given.use_intersection, given.paper
    )
    require_free(given.out)
    with start_painter() as painter:
        runs, skipped = read_runs(paths, given.questions)
        runs = {path: run.subset(given.subset) for path, run in runs.items()}
        painter.order(chart_orders(make_sections(runs.values(), method, brief=True)))
        validation = validate(runs, skipped, given.use_intersection)
        sections = make_sections(runs.values(), method)
        write_report(given.out, sections, iter(painter.collect()), validation, method)
    for section in sections:
        table = overview(section.protocol, section.named)
        # Arrows and intervals would make it too wide for a terminal.
        rows = [[cell.partition("\n")[0] for cell in row] for row in table.rows]
        values = replace(table, header=[name.split()[0] for name in table.header], rows=rows)
        show([section.title, values, "\n".join([*footnotes(section.models), ""])])
        warn(section.notes)
        warn(f"{each.name}: {text}" for each in section.models if each.diagnostics for text in each.warnings)
    warn(summarise(validation))
    notify(f"\nWrote {given.out / PAGE}, with tables, figures and {VALIDATION_FILE}.")
    return 1 if given.strict and not validation["ok"] else 0
