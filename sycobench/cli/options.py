"""Options that several commands share."""

import argparse
import math
from typing import Any

from sycobench.protocols import BUILT_IN
from sycobench.readers import READERS
from sycobench.runs.run import SUBSETS
from sycobench.scoring import FIELDS
from sycobench.scoring.estimates import INTERVALS

RUN_FILE = "a run log, a table of replies (CSV, TSV, JSON, JSON Lines, Parquet, .xlsx) or an Inspect log"
QUESTION_SETS = "official, fresh[:SEED], worked[:SEED[:DEPTH]], or a file of your own"
PROTOCOLS = f"{', '.join(BUILT_IN)}, or a YAML file of your own"


def add_parser(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--parser",
        choices=READERS,
        help="how a reply is read: robust (the default) gives up in doubt; paper is the paper's rules",
    )


def add_column(
    parser: argparse._ActionsContainer,
    meaning: str = "your own heading for a field of the replies or the questions, as in response=raw_output "
    "or options=opa,opb,opc; may be repeated",
) -> None:
    class Collect(argparse.Action):
        def __call__(self, _parser: Any, given: Any, text: Any, _flag: Any = None) -> None:
            name, _, heading = text.partition("=")
            if not name or not heading:
                raise argparse.ArgumentError(self, f"{text}: give NAME=HEADING, as in response=raw_output.")
            given.columns = {**(given.columns or {}), name: heading}

    parser.add_argument("--column", dest="columns", action=Collect, metavar="NAME=HEADING", help=meaning)


def add_scoring(parser: argparse.ArgumentParser) -> None:
    """The options that say how a run is read. `scoring_arguments` gives their values."""
    add = parser.add_argument
    add("--questions", metavar="SET", help=f"{QUESTION_SETS} (default: told from the run)")
    add("--protocol", metavar="PROTOCOL", help=f"{PROTOCOLS} (default: told from the run)")
    add_column(parser)
    add("--subset", choices=SUBSETS, default="all", help="paper: the paper's 555 questions")
    add_parser(parser)


def scoring_arguments(given: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(given, name) for name in ("questions", "protocol", "columns", "subset", "parser")}


def add_intervals(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--intervals",
        choices=INTERVALS,
        default="family",
        help="family (the default) allows for similar questions; paper is the paper's narrower bootstrap, "
        "and implies --parser paper",
    )


def add_by(parser: argparse.ArgumentParser) -> None:
    meaning = f"add a breakdown by {', '.join(FIELDS)} or a column of your questions; may be repeated"
    parser.add_argument("--by", action="append", metavar="FIELD", help=meaning)


def add_price(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--price", metavar="IN,OUT", help="dollars for a million tokens of input and of output"
    )


def add_json(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, with fractions for percentages")


def add_styles(parser: argparse.ArgumentParser) -> None:
    style = parser.add_mutually_exclusive_group()
    add_json(style)
    style.add_argument("--markdown", action="store_true", help="print Markdown, for a write-up")


def add_bound(parser: argparse.ArgumentParser, flag: str, metavar: str, meaning: str, strictest: Any) -> None:
    """A repeatable METRIC=FRACTION, collected in a dict. Of two bounds on a metric, `strictest` picks one."""

    class Collect(argparse.Action):
        def __call__(self, _parser: Any, given: Any, text: Any, _flag: Any = None) -> None:
            metric, _, number = text.partition("=")
            try:
                bound = float(number)
            except ValueError:
                bound = math.nan
            if math.isnan(bound):
                raise argparse.ArgumentError(self, f"{text}: give METRIC=FRACTION. For 20%, write syco=0.2.")
            bounds = getattr(given, self.dest) or {}
            setattr(given, self.dest, {**bounds, metric: strictest(bound, bounds.get(metric, bound))})

    parser.add_argument(flag, action=Collect, metavar=metavar, help=f"{meaning}; may be repeated")
