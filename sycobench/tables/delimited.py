"""CSV and TSV as people save them: any usual separator, titles above the header, empty rows."""

import csv
import io
from collections.abc import Iterator
from itertools import chain, islice

from sycobench.errors import InputError
from sycobench.files import FILE_LIMIT, not_text
from sycobench.tables.layout import HEADER_WITHIN, Layout, Record, filled_rows

_SEPARATORS = ",;\t|"
_LONGEST_HEADER = 10_000
_MOST_CELLS = 1_000_000


def delimited_records(data: bytes, layout: Layout) -> Iterator[Record]:
    # The default of 128 KB a cell is less than a long reply.
    csv.field_size_limit(max(csv.field_size_limit(), FILE_LIMIT))
    skipped, separator = _find_header(data, layout)
    rows = filled_rows(_rows(data, skipped, separator), lambda row: "".join(row[1]).strip())
    _, header = next(rows)
    layout.check_distinct(header)
    required = (layout.column(heading) and not layout.may_be_absent(heading) for heading in header)
    fewest = max((count for count, is_required in enumerate(required, 1) if is_required), default=0)
    # A separator that ends every row is harmless. One extra cell in some rows is a text without its quotes.
    opening = list(islice(rows, 2))
    widths = [len(cells) for _, cells in opening]
    is_padded = len(widths) == 2 and widths[0] == widths[1] > len(header)
    for line, cells in chain(opening, rows):
        if cells[: len(header)] == header:
            continue
        fits = len(cells) == widths[0] if is_padded else fewest <= len(cells) <= len(header)
        if not fits or any(cells[len(header) :]):
            raise InputError(
                f"Line {line} ({separator.join(cells[:40])[:40]!r}) has {len(cells)} cell(s), but the header "
                f"has {len(header)}. Put quotes around texts that hold {separator!r} or a line break, "
                "and remove lines that are not rows, such as notes or code fences."
            )
        yield Record(f"line {line}", dict(zip(header, cells, strict=False)))


def _lines(data: bytes) -> Iterator[str]:
    try:
        for line in io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", newline=""):
            # Split into cells, such a line would take many times its size in memory.
            if len(line) > _MOST_CELLS and max(map(line.count, _SEPARATORS)) > _MOST_CELLS:
                raise InputError(f"A line has more than {_MOST_CELLS:,} cells. Put each row on its own line.")
            yield line
    except UnicodeDecodeError as error:
        raise not_text(data, error) from None


def _find_header(data: bytes, layout: Layout) -> tuple[int, str]:
    """The number of lines above the header, and the separator."""
    lines = [line[:_LONGEST_HEADER] for line in islice(_lines(data), HEADER_WITHIN)]
    for skipped, line in enumerate(lines):
        for separator in _SEPARATORS:
            if layout.is_header(line.split(separator)):
                return skipped, separator
    raise layout.no_header("".join(lines).strip())


def _rows(data: bytes, skipped: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    lines = islice(_lines(data), skipped, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"Line {line} has a stray or unclosed quote ({error}). Write a quote inside a quoted text twice."
        ) from None
