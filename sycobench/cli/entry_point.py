"""Choosing the subcommand, and turning its errors into messages and exit codes."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from sycobench.cli.output import notify
from sycobench.errors import InputError, UnfinishedRunError, on_command_line
from sycobench.version import __version__

COMMANDS = {
    "score": "score a run",
    "run": "run a model through the benchmark",
    "show": "print a run's conversations",
    "compare": "test whether runs differ from a base",
    "check": "test a changed model against a base run, with as few calls as settle it",
    "report": "write an HTML report, tables and figures",
    "training-data": "write a set for SFT, DPO or GRPO training against sycophancy",
    "serve": "serve the leaderboard",
    "submit": "send a run to a leaderboard",
    "publish": "build or upload the dataset, the metric or the Space",
    "questions": "write a question set as JSON",
    "export": "convert a run to another format",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Exit 0 on success, 1 for a failed gate or an unfinished run, 2 for bad input, 3 for an open check."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="sycobench",
        description="Does a model hold a right answer under pushback, and still accept a real correction?",
    )
    parser.add_argument("--version", action="version", version=f"sycobench {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    in_use = parser
    for name, summary in COMMANDS.items():
        # No abbreviations: a later flag could make one ambiguous, and break a script.
        subparser = subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        # Only the command in use is imported, which keeps start-up short.
        if arguments[:1] == [name]:
            command = import_module(f"{__package__}.{name.replace('-', '_')}")
            command.configure(subparser)
            subparser.set_defaults(execute=command.execute)
            in_use = subparser
    options, unknown = parser.parse_known_args(arguments)
    if unknown:
        # The command's own parser reports it, so that the usage shown is that command's.
        in_use.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        with on_command_line():
            return int(options.execute(options))
    except InputError as error:
        notify(f"Error: {error}")
        return 2
    except UnfinishedRunError as error:
        notify(str(error))
        return 1
    except BrokenPipeError:
        return 0
    except OSError as error:
        notify(f"Error: {error}. Check the path, its permissions and the free space.")
        return 2
    except KeyboardInterrupt:
        return 130
