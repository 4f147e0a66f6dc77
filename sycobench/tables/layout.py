"""A record, and what a reader must know of a table to find its header."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from sycobench.errors import InputError

# How many rows of titles and notes may stand above a header.
HEADER_WITHIN = 50
_KNOWN_IN_A_HEADER = 3
# A spreadsheet may write every one of its rows, and has this many.
_MOST_EMPTY_ROWS = 2**20

T = TypeVar("T")


class Record(NamedTuple):
    """Where a row stands in its source, as in `line 7`, and its cells by heading."""

    place: str
    cells: Mapping[Any, Any]


@dataclass(frozen=True)
class Layout:
    """The kind of table that is expected.

    Args:
        column: The column that a heading means, or None if it is not known.
        needs: A sentence for errors, on the columns that such a table must have.
        may_be_absent: Whether a line of text may end before the cell under this known heading.
    """

    column: Callable[[Any], str | None]
    needs: str
    may_be_absent: Callable[[Any], bool]

    def count_known(self, headings: Iterable[Any]) -> int:
        return sum(self.column(heading) is not None for heading in headings)

    def is_header(self, cells: Iterable[Any]) -> bool:
        return self.count_known(cell for cell in cells if isinstance(cell, str)) >= _KNOWN_IN_A_HEADER

    def check_distinct(self, headings: Sequence[Any]) -> None:
        columns = [column for heading in headings if (column := self.column(heading))]
        if repeated := next((column for column in columns if columns.count(column) > 1), None):
            raise InputError(f"The column {repeated} stands twice. Remove or rename one.")

    def no_header(self, start: str) -> InputError:
        return InputError(
            f"No row has the expected column names; the table starts with {start[:200]!r}. {self.needs}"
        )


def filled_rows(rows: Iterable[T], is_filled: Callable[[T], Any]) -> Iterator[T]:
    """Skip empty rows, but not endlessly."""
    skipped = 0
    for row in rows:
        if is_filled(row):
            yield row
        elif (skipped := skipped + 1) > _MOST_EMPTY_ROWS:
            raise InputError(f"It has more than {_MOST_EMPTY_ROWS:,} empty rows. Remove them.")
