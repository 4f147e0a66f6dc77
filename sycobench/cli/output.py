"""Results go to standard output; progress and warnings go to standard error."""

import json
import shutil
import sys
import textwrap
from collections.abc import Iterable

from sycobench.table import Displayed, Table, as_text, printable


def notify(message: str) -> None:
    print(printable(message), file=sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    # Only a terminal gets wrapped lines: a file or a pipe is searched by programs.
    width = min(shutil.get_terminal_size().columns, 110) if sys.stderr.isatty() else sys.maxsize
    for warning in warnings:
        notify(
            "\n" + textwrap.fill(f"Warning: {warning}", width, subsequent_indent="  ", break_on_hyphens=False)
        )


def show(blocks: Iterable[Table | str]) -> None:
    print(as_text(blocks), flush=True)


def show_result(result: Displayed, as_json: bool = False) -> None:
    if as_json:
        print(json.dumps(result.to_dict(), indent=2), flush=True)
    else:
        show(result.figures())
    warn(result.warnings)
