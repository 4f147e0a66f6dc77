"""A table of text, and its forms in a terminal and a notebook."""

import html
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from tabulate import tabulate

UNDEFINED = "n/a"


def percent(value: float | None, signed: bool = False) -> str:
    if value is None:
        return UNDEFINED
    # Adding 0.0 turns a rounded -0.0 into 0.0.
    return f"{round(100 * value, 1) + 0.0:{'+' if signed else ''}.1f}"


def percent_range(low: float | None, high: float | None, signed: bool = False) -> str:
    return "" if low is None or high is None else f"[{percent(low, signed)}, {percent(high, signed)}]"


def printable(text: str) -> str:
    """Users' text without the control characters that would steer a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)


@dataclass(frozen=True)
class Table:
    """`align` has an `l` or an `r` for each column."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str

    def render(self, style: str) -> str:
        rows = [[printable(cell) for cell in row] for row in self.rows]
        align = [{"l": "left", "r": "right"}[side] for side in self.align] if rows else None
        return tabulate(rows, self.header, style, colalign=align, disable_numparse=True)


def as_text(blocks: Iterable[Table | str]) -> str:
    return printable("\n\n".join(each if isinstance(each, str) else each.render("simple") for each in blocks))


def as_html(blocks: Iterable[Table | str]) -> str:
    parts = (
        f"<p style='white-space:pre-line'>{html.escape(printable(block))}</p>"
        if isinstance(block, str)
        else f"<div style='overflow-x:auto'>{block.render('html')}</div>"
        for block in blocks
    )
    # The classes keep a notebook from reading dollar signs in a name as mathematics.
    return f"<div class='tex2jax_ignore mathjax_ignore'>{''.join(parts)}</div>"


class Displayed(ABC):
    """A result that shows itself as tables and lines of text."""

    warnings: list[str]

    @abstractmethod
    def figures(self) -> list[Table | str]:
        """Everything but the warnings."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]: ...

    def blocks(self) -> list[Table | str]:
        return [*self.figures(), *(f"Warning: {warning}" for warning in self.warnings)]

    def __str__(self) -> str:
        return as_text(self.blocks())

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return as_html(self.blocks())
