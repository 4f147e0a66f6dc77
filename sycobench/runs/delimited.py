"""CSV and TSV as people save them: any usual separator, titles above the header, empty rows."""

import csv
import io
from collections.abc import Iterator
from itertools import islice

from sycobench.errors import InputError
from sycobench.files import FILE_LIMIT
from sycobench.protocol import CORRECTION
from sycobench.runs.table import LAYOUTS, Record, column_name, named_cells

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50


def delimited_records(text: str) -> Iterator[Record]:
    # The default of 128 KB a cell is less than a long reply.
    csv.field_size_limit(max(csv.field_size_limit(), FILE_LIMIT))
    skipped, separator = _find_header(text)
    (_, header), *rows = _rows(text, skipped, separator)
    positions = named_cells((heading, position) for position, heading in enumerate(header))
    # Only a last, empty correction may be left off; any other short row has lost a reply.
    needed = 1 + max(position for name, position in positions.items() if name != CORRECTION)
    # A separator that ends every row is harmless. One extra cell in some rows is an unquoted reply.
    padded = len({len(cells) for _, cells in rows}) == 1 and len(rows) > 1
    for line, cells in rows:
        overflows = len(cells) > len(header) and (not padded or any(cells[len(header) :]))
        if len(cells) < needed or overflows:
            raise InputError(
                f"Line {line} ({separator.join(cells)[:40]!r}) has {len(cells)} cell(s), but the header has "
                f"{len(header)}. Put quotes around replies that hold {separator!r} or a line break, "
                "and remove lines that are not rows, such as notes or code fences."
            )
        if cells != header:
            yield f"line {line}", {name: cells[at] for name, at in positions.items() if at < len(cells)}


def _find_header(text: str) -> tuple[int, str]:
    """The number of lines above the header, and the separator."""
    lines = list(islice(io.StringIO(text, newline=""), _HEADER_WITHIN))
    for skipped, line in enumerate(lines):
        for separator in _SEPARATORS:
            if sum(bool(column_name(cell)) for cell in line[:10_000].split(separator)) >= 3:
                return skipped, separator
    raise InputError(f"No header row was found; the file starts with {text.strip()[:80]!r}. {LAYOUTS}")


def _rows(text: str, skipped: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    lines = islice(io.StringIO(text, newline=""), skipped, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"Line {line} has a stray or unclosed quote ({error}). Write a quote inside a quoted reply twice."
        ) from None
