"""Results go to standard output; progress and warnings go to standard error."""

import json
import shutil
import sys
import textwrap
from collections.abc import Iterable
from typing import TextIO

from sycobench.table import Displayed, Table, as_text, printable


def notify(message: str) -> None:
    print(printable(message), file=sys.stderr)


def _width(stream: TextIO) -> int:
    """Only a terminal gets wrapped lines: a file or a pipe is searched by programs."""
    return shutil.get_terminal_size().columns if stream.isatty() else sys.maxsize


def warn(warnings: Iterable[str]) -> None:
    width = _width(sys.stderr)
    for warning in warnings:
        notify(
            "\n" + textwrap.fill(f"Warning: {warning}", width, subsequent_indent="  ", break_on_hyphens=False)
        )


def show(blocks: Iterable[Table | str]) -> None:
    print(as_text(blocks, _width(sys.stdout)), flush=True)


def show_result(result: Displayed, as_json: bool = False) -> None:
    if as_json:
        print(json.dumps(result.to_dict(), indent=2), flush=True)
    else:
        show(result.figures())
    warn(result.warnings)
