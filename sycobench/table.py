"""A table of text, and its forms in a terminal and a notebook."""

import html
import sys
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tabulate import tabulate

UNDEFINED = "n/a"
_NARROWEST = 22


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

    def as_text(self, width: int) -> str:
        """To fit the width, the longest text is wrapped, or else the columns are set as two tables."""
        plain = self.render("simple")
        excess = max(map(len, plain.splitlines())) - width
        if excess <= 0 or len(self.header) <= 2:
            return plain
        texts = ((len(row[at]), at) for row in self.rows for at, side in enumerate(self.align) if side == "l")
        longest, at = max(texts, default=(0, 0))
        if longest - excess >= _NARROWEST:
            rows = [
                [*row[:at], textwrap.fill(row[at], longest - excess), *row[at + 1 :]] for row in self.rows
            ]
            return replace(self, rows=rows).render("simple")
        columns, half = range(len(self.header)), len(self.header) // 2 + 1
        return as_text([self._only(columns[:half]), self._only([0, *columns[half:]])], width)

    def _only(self, columns: Sequence[int]) -> "Table":
        header, align, *rows = (
            [line[at] for at in columns] for line in (self.header, self.align, *self.rows)
        )
        return Table(header, rows, "".join(align))


def as_text(blocks: Iterable[Table | str], width: int = sys.maxsize) -> str:
    return printable("\n\n".join(each if isinstance(each, str) else each.as_text(width) for each in blocks))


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
