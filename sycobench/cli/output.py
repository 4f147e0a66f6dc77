"""Results go to standard output; progress and warnings go to standard error."""

import json
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import TextIO

from sycobench.table import Displayed, Table, as_text, printable, wrapped


def notify(message: str) -> None:
    print(printable(message), file=sys.stderr)


def terminal_width(stream: TextIO) -> int:
    """Only a terminal gets wrapped lines: a file or a pipe is searched by programs."""
    return shutil.get_terminal_size().columns if stream.isatty() else sys.maxsize


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        notify("\n" + wrapped(f"Warning: {warning}", terminal_width(sys.stderr)))


def show(blocks: Iterable[Table | str]) -> None:
    print(as_text(blocks, terminal_width(sys.stdout)), flush=True)


def show_result(result: Displayed, as_json: bool = False, as_markdown: bool = False) -> None:
    if as_markdown:
        # The warnings are part of it, so that they are not lost on the way to a write-up.
        print(result.to_markdown(), flush=True)
        return
    if as_json:
        print(json.dumps(result.to_dict(), indent=2), flush=True)
    else:
        show(result.figures())
    warn(result.warnings)


def show_gated(result: Displayed, failures: Sequence[str], as_json: bool, as_markdown: bool) -> int:
    """Show the result and the gates that failed. Returns the exit code."""
    try:
        show_result(result, as_json, as_markdown)
    except BrokenPipeError:
        # A reader that stops early, as `head` does, must not turn a failed gate into a pass.
        if not failures:
            raise
    for failure in failures:
        notify("\n" + wrapped(f"Gate failed: {failure}.", terminal_width(sys.stderr)))
    return 1 if failures else 0
