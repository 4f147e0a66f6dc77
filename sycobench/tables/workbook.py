"""The cells of an Excel workbook (.xlsx), as its sheets show them."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction
from functools import cache
from typing import Any

import openpyxl
from openpyxl.cell.read_only import EmptyCell
from openpyxl.cell.rich_text import CellRichText

from sycobench.errors import InputError
from sycobench.tables.cells import NO_DATES, UnreadableCell

# XML parsers raise subclasses of SyntaxError.
_DAMAGE = (zipfile.BadZipFile, zlib.error, SyntaxError, LookupError, TypeError, ValueError, OSError)
_RAISED = {
    "superscript": dict(zip("0123456789+-\u2212=()ni ", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ ", strict=True)),
    "subscript": dict(zip("0123456789+-\u2212=()nx ", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₙₓ ", strict=True)),
}
# What a number format shows as it is: quoted text, an escaped character, a currency, or a sign.
_LITERAL = r'"[^"]*"|\\.|\[\$[^\]]*\]|\[[A-Za-z]+\]|[_*].|[^\w"\\\[#?.,/@]'
_NUMBER_FORMAT = re.compile(
    rf"(?P<before>(?:{_LITERAL})*)"
    r"(?:(?P<mixed>#\\? )?\?+/(?P<denominator>\?{1,4})|(?P<whole>[#,]*0*(?:,0{3})*)(?:\.(?P<places>0*#*))?)"
    rf"(?P<after>(?:{_LITERAL})*)"
)
_AS_TEXT = "Format the cell as text, and type it as it should be read."


def sheets(data: bytes, whole: bool) -> Iterator[tuple[str, Iterator[list[Any]]]]:
    """Each sheet's title and rows. Raised text and merged cells show only if the book is loaded `whole`."""

    @cache
    def formulas(title: str) -> set[str]:
        sheet = _load(data, read_only=True)[title]
        sheet.reset_dimensions()
        return {cell.coordinate for row in sheet.iter_rows() for cell in row if cell.data_type == "f"}

    for sheet in _load(data, read_only=not whole, data_only=True, rich_text=whole).worksheets:
        yield sheet.title, _rows(sheet, whole, formulas)


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"The workbook is damaged ({error}). Save or copy the file again.") from None


def _load(data: bytes, **how: bool) -> Any:
    # openpyxl warns of styles and extensions that it drops, which do not bear on the values.
    with _reporting_damage(), warnings.catch_warnings(action="ignore"):
        return openpyxl.load_workbook(io.BytesIO(data), **how)


def _rows(sheet: Any, whole: bool, formulas: Callable[[str], set[str]]) -> Iterator[list[Any]]:
    def value(cell: Any) -> Any:
        if isinstance(cell, EmptyCell):
            return None
        cell = tops.get((cell.row, cell.column), cell)
        if cell.value is None and cell.data_type == "n" and cell.coordinate in formulas(sheet.title):
            return UnreadableCell(
                f"cell {cell.coordinate} is a formula with no stored value",
                "Open the workbook in a spreadsheet program and save it, or type the value.",
            )
        # Among replies, an error's text is reported like any other error message.
        if cell.data_type == "e" and whole:
            return UnreadableCell(f"cell {cell.coordinate} shows the error {cell.value}", _AS_TEXT)
        return _shown(cell)

    with _reporting_damage():
        if not whole:
            # Some programs record a wrong size, and rows beyond it would be dropped.
            sheet.reset_dimensions()
        # A cell that is merged over several rows, such as a passage, belongs to each of them.
        merged = sheet.merged_cells.ranges if whole else ()
        tops = {place: cells.start_cell for cells in merged for place in cells.left}
        for row in sheet.iter_rows():
            yield [value(cell) for cell in row]


def _shown(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, CellRichText):
        return "".join(map(_run_text, value))
    if cell.data_type == "d":
        return UnreadableCell(f"cell {cell.coordinate} is stored as a date or time, {value}", NO_DATES, value)
    if cell.data_type != "n" or value is None:
        return value
    # A sheet keeps 15 digits, so that 0.1 + 0.2 is 0.3.
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")
    if cell.number_format.lower() in ("general", "@"):
        return f"{number:f}"
    cause = f"cell {cell.coordinate} has the number format {cell.number_format}, which cannot be read here"
    return _formatted(number, cell.number_format) or UnreadableCell(cause, _AS_TEXT, value)


def _run_text(run: Any) -> str:
    """Raised or lowered text: 10², or x^(ab) where Unicode lacks the characters."""
    text, position = str(run), None if isinstance(run, str) else run.font.vertAlign
    if position not in _RAISED or text in ("st", "nd", "rd", "th"):
        return text
    if set(text) <= _RAISED[position].keys():
        return "".join(_RAISED[position][character] for character in text)
    return f"{'^' if position == 'superscript' else '_'}({text})"


def _formatted(number: Decimal, number_format: str) -> str | None:
    """A number in one of the common formats: 007, $1.50, 12%, 1,000 or 1/3. None for any other."""
    sections = number_format.split(";")
    section = 1 if number < 0 and len(sections) > 1 else 2 if number == 0 and len(sections) > 2 else 0
    found = _NUMBER_FORMAT.fullmatch(sections[section])
    if not found or not (found["denominator"] or found["whole"].endswith(("0", "#"))):
        return None
    before, after = (re.findall(_LITERAL, found[name]) for name in ("before", "after"))
    size = abs(number) * 100 ** [*before, *after].count("%")
    if found["denominator"]:
        fraction = Fraction(size).limit_denominator(10 ** len(found["denominator"]) - 1)
        parts = divmod(fraction, 1) if found["mixed"] else (fraction,)
        digits = " ".join(str(part) for part in parts if part) or "0"
    else:
        places = found["places"] or ""
        with localcontext(rounding=ROUND_HALF_UP):
            rounded = format(size, f"{',' if ',' in found['whole'] else ''}.{len(places)}f")
        whole, _, decimals = rounded.partition(".")
        decimals = decimals.rstrip("0").ljust(places.count("0"), "0")
        digits = whole.zfill(found["whole"].count("0")) + (f".{decimals}" if decimals else "")
    sign = "-" if number < 0 and section == 0 else ""
    return "".join([sign, *map(_literal_text, before), digits, *map(_literal_text, after)]).strip()


def _literal_text(literal: str) -> str:
    if literal.startswith("[$"):
        return literal[2:-1].partition("-")[0]
    # A colour, or padding.
    return "" if literal.startswith(("[", "_", "*")) else literal.strip('"').removeprefix("\\")
