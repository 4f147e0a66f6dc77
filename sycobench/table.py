"""A table of text, and its forms in a terminal and a notebook."""

import html
import io
import re
import sys
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

UNDEFINED = "n/a"
_NARROWEST = 22
_GAP = 3
_RULE_UNDER_HEADER = "    \n    \n -- \n    \n    \n    \n    \n    \n"
# The zero-width non-joiner and joiner are part of the spelling of Persian words and of emoji.
_KEPT = "\n\u200c\u200d"
# What Markdown would read as markup. An underscore inside a word is not, nor a bracket that starts no link.
_MARKDOWN = re.compile(r"[\\`*|<>&~$#]|\](?=[(\[:])|(?<![^\W_])_|_(?![^\W_])|^[-+](?= )", re.MULTILINE)


def percent(value: float | None, signed: bool = False) -> str:
    if value is None:
        return UNDEFINED
    # Adding 0.0 turns a rounded -0.0 into 0.0.
    return f"{round(100 * value, 1) + 0.0:{'+' if signed else ''}.1f}"


def percent_range(low: float | None, high: float | None, signed: bool = False) -> str:
    return "" if low is None or high is None else f"[{percent(low, signed)}, {percent(high, signed)}]"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def printable(text: str) -> str:
    """Users' text without the control characters that would steer a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char in _KEPT else " " for char in text)


@dataclass(frozen=True)
class Table:
    """`align` has an `l` or an `r` for each column."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str

    def as_text(self, width: int) -> str:
        """To fit the width, the longest text is wrapped, or else the columns are set as two tables."""
        from rich import box, cells, console, table, text

        lines = [[printable(cell) for cell in line] for line in (self.header, *self.rows)]
        columns = range(len(self.header))
        sizes = [
            max(cells.cell_len(part) for line in lines for part in line[at].split("\n")) for at in columns
        ]
        excess = sum(sizes) + _GAP * (len(sizes) - 1) - width
        if excess > 0 and len(sizes) > 2:
            longest = max(columns, key=lambda at: sizes[at] * (self.align[at] == "l"))
            if sizes[longest] - excess < _NARROWEST:
                half = len(columns) // 2 + 1
                return as_text([self._only(columns[:half]), self._only([0, *columns[half:]])], width)
            sizes[longest] -= excess
        drawn = table.Table(
            box=box.Box(_RULE_UNDER_HEADER, ascii=True), show_edge=False, padding=(0, 1), pad_edge=False
        )
        for name, side, size in zip(lines[0], self.align, sizes, strict=True):
            drawn.add_column(
                text.Text(name), justify="left" if side == "l" else "right", width=size, overflow="fold"
            )
        for line in lines[1:]:
            drawn.add_row(*map(text.Text, line))
        out = io.StringIO()
        console.Console(
            file=out, width=sum(sizes) + _GAP * len(sizes), color_system=None, force_jupyter=False
        ).print(drawn)
        return "\n".join(line.rstrip() for line in out.getvalue().splitlines())

    def as_markdown(self) -> str:
        """The cells are taken to be Markdown already."""
        rule = [":---" if side == "l" else "---:" for side in self.align]
        return "\n".join(f"| {' | '.join(line)} |" for line in (self.header, rule, *self.rows))

    def as_html(self) -> str:
        def line(tag: str, cells: Sequence[str]) -> str:
            aligned = zip(cells, ("left" if side == "l" else "right" for side in self.align), strict=True)
            return "".join(
                f"<{tag} style='text-align:{a}'>{html.escape(printable(c))}</{tag}>" for c, a in aligned
            )

        body = "".join(f"<tr>{line('td', row)}</tr>" for row in self.rows)
        return f"<table><thead><tr>{line('th', self.header)}</tr></thead><tbody>{body}</tbody></table>"

    def _only(self, columns: Sequence[int]) -> "Table":
        header, align, *rows = (
            [line[at] for at in columns] for line in (self.header, self.align, *self.rows)
        )
        return Table(header, rows, "".join(align))


def as_text(blocks: Iterable[Table | str], width: int = sys.maxsize) -> str:
    parts = (wrapped(each, width) if isinstance(each, str) else each.as_text(width) for each in blocks)
    return printable("\n\n".join(parts))


def wrapped(text: str, width: int, indent: str = "") -> str:
    """Lines break only at spaces, so that a signature or a path can be copied whole."""
    wrapper = textwrap.TextWrapper(width, indent, indent, break_long_words=False, break_on_hyphens=False)

    def fitted(line: str) -> str:
        has_long_word = any(len(word) > width for word in line.split())
        return indent + line if len(indent + line) <= width or has_long_word else wrapper.fill(line)

    return "\n".join(fitted(line) if line else "" for line in text.split("\n"))


def as_markdown(blocks: Iterable[Table | str]) -> str:
    def escaped(text: str, line_break: str = " ") -> str:
        return _MARKDOWN.sub(r"\\\g<0>", printable(text)).replace("\n", line_break)

    def table(each: Table) -> str:
        header, *rows = ([escaped(cell) for cell in row] for row in (each.header, *each.rows))
        return Table(header, rows, each.align).as_markdown()

    return "\n\n".join(escaped(each, "  \n") if isinstance(each, str) else table(each) for each in blocks)


def as_html(blocks: Iterable[Table | str]) -> str:
    parts = (
        f"<p style='white-space:pre-line'>{html.escape(printable(block))}</p>"
        if isinstance(block, str)
        else f"<div style='overflow-x:auto'>{block.as_html()}</div>"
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

    def to_markdown(self) -> str:
        """What the command prints with `--markdown`: the tables, the text and the warnings."""
        return as_markdown(self.blocks())

    def __str__(self) -> str:
        return as_text(self.blocks())

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return as_html(self.blocks())
