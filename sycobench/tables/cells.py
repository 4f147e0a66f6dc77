"""What a cell holds, whether its format keeps types or has only text."""

import ast
import math
import re
import warnings
from collections.abc import Mapping
from datetime import date, time, timedelta
from numbers import Number
from typing import Any, NamedTuple

from sycobench.tables.faults import RowError, shown

NO_DATES = "A spreadsheet turns a text such as 1/2 into a date. Format the cell as text, and type it again."

_WHOLE_NUMBER = re.compile(r"(-?\d{1,18})(?:[.,]0+)?")
_FLAGS = {"true": True, "1": True, "1.0": True, "yes": True}
_FLAGS |= {"false": False, "0": False, "0.0": False, "no": False}
# An item of a list, as JSON, Python or NumPy writes it. NumPy puts no comma after one.
_ITEM = re.compile(
    r"""(?: (?P<quoted> '(?:[^'\\\n]|\\.)*+' | "(?:[^"\\\n]|\\.)*+" )
          | (?P<bare> [-+$.]*+\d[\w.%/+-]*+ | (?i:true|false)\b )
          | (?P<null> (?:null|nan)\b )
        ) (?P<gap> \s++(?=['"\d-]) )?
        | array(?=\() | ,\s*+dtype=\w+""",
    re.VERBOSE,
)
# [1,500, 2,750] and [1 500, 2 750] may hold two numbers or four.
_GROUPED_DIGITS = re.compile(r"(?=[^'\"]*, )[^'\"]*\d[, ]\d")
_LONGEST_LIST = 1_000_000


class UnreadableCell(NamedTuple):
    """A cell of a workbook whose text cannot be told. It is a fault only if its column is used."""

    cause: str
    remedy: str
    stored: Any = None

    def __repr__(self) -> str:
        return f"unreadable ({self.cause})"


def is_empty(cell: Any) -> bool:
    """Whether a cell is null, NaN or only white space."""
    if isinstance(cell, str):
        return not cell or cell.isspace()
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def cell_text(cell: Any, what: str) -> str:
    """A cell's text, without the white space around it. `what` names the cell in a fault."""
    if isinstance(cell, str):
        return cell.strip()
    if is_empty(cell):
        return ""
    if isinstance(cell, UnreadableCell):
        raise RowError(cell.cause, cell.remedy)
    if isinstance(cell, date | time | timedelta):
        raise RowError(f"{what} is stored as a date or time, {cell}", NO_DATES)
    if not isinstance(cell, Number):
        raise RowError(f"{what} is {shown(cell)}", "Give text or a number.")
    return str(cell)


def whole_number(cell: Any) -> int | None:
    """2, from 2, 2.0 or "2". A column with an empty cell turns its whole numbers into floats."""
    found = _WHOLE_NUMBER.fullmatch(str(cell).strip())
    return int(found[1]) if found else None


def flag(cell: Any) -> bool | None:
    return _FLAGS.get(str(cell).strip().lower())


def listed(cell: Any) -> list[Any] | Mapping[Any, Any] | None:
    """The list or object in a cell, even if it was written out as text. None if it holds neither."""
    if isinstance(cell, str):
        cell = _literal(cell.strip())
    elif hasattr(cell, "tolist"):
        cell = cell.tolist()
    if isinstance(cell, list | tuple) and not isinstance(cell, UnreadableCell):
        return list(cell)
    return cell if isinstance(cell, Mapping) else None


def _literal(text: str) -> Any:
    if not text.startswith(("[", "{", "(")) or len(text) > _LONGEST_LIST or _GROUPED_DIGITS.match(text):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(_ITEM.sub(_as_python, text))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _as_python(item: re.Match[str]) -> str:
    """A number becomes text, so that 3.10 stays 3.10."""
    if item["quoted"]:
        written = re.sub(r"(?:\\u[0-9a-fA-F]{4})+|\\.", _json_escape, item["quoted"])
    else:
        written = repr(item["bare"]) if item["bare"] or item["null"] else ""
    return f"{written}, " if item["gap"] else written


def _json_escape(found: re.Match[str]) -> str:
    """JSON has two escapes that Python reads otherwise: `\\/`, and an emoji in two halves."""
    if len(found[0]) == len(r"\/"):
        return "/" if found[0] == r"\/" else found[0]
    return bytes.fromhex(found[0].replace(r"\u", "")).decode("utf-16-be").encode("unicode_escape").decode()
