"""Excel workbooks (.xlsx)."""

import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import Any

import openpyxl

from sycobench.errors import InputError
from sycobench.tables.cells import is_empty
from sycobench.tables.layout import HEADER_WITHIN, Layout, Record, filled_rows

# XML parsers raise subclasses of SyntaxError.
_DAMAGE = (zipfile.BadZipFile, zlib.error, SyntaxError, LookupError, TypeError, ValueError, OSError)

_Rows = Iterator[tuple[int, list[Any]]]


def workbook_records(data: bytes, layout: Layout) -> Iterator[Record]:
    try:
        # openpyxl warns of styles and extensions that it drops, which do not bear on the values.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        header, rows = _only_table(book, layout)
        layout.check_distinct(header)
        for number, cells in rows:
            if cells != header:
                padded = cells + [None] * (len(header) - len(cells))
                yield Record(f"row {number}", dict(zip(header, padded, strict=False)))
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"The workbook is damaged ({error}). Save or copy the file again.") from None


def _only_table(book: Any, layout: Layout) -> tuple[list[Any], _Rows]:
    """The header and the later rows of the one sheet that holds such a table."""
    tables = {}
    for sheet in book.worksheets:
        rows = _rows(sheet)
        if header := next(
            (cells for _, cells in islice(rows, HEADER_WITHIN) if layout.is_header(cells)), None
        ):
            tables[sheet.title] = header, rows
    if not tables:
        _, first = next(_rows(book.worksheets[0]), (0, []))
        raise layout.no_header(", ".join(str(cell) for cell in first if cell is not None))
    if len(tables) > 1:
        raise InputError(f"The sheets {', '.join(tables)} each hold a table. Save each in a file of its own.")
    return next(iter(tables.values()))


def _rows(sheet: Any) -> _Rows:
    # Some programs record a wrong size, and rows beyond it would be dropped.
    sheet.reset_dimensions()
    rows = enumerate(([_value(cell) for cell in row] for row in sheet.iter_rows()), 1)
    return filled_rows(rows, lambda row: not all(map(is_empty, row[1])))


def _value(cell: Any) -> Any:
    # A typed 50% is stored as 0.5.
    if cell.data_type == "n" and cell.value is not None and cell.number_format.endswith("%"):
        return f"{cell.value * 100:.12g}%"
    return cell.value
