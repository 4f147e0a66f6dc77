"""What a cell holds, whether its format keeps types or has only text."""

import ast
import json
import math
import re
import warnings
from collections.abc import Mapping
from typing import Any

_WHOLE_NUMBER = re.compile(r"(-?\d{1,18})(?:[.,]0+)?")
_QUOTED = re.compile(r"'(?:[^'\\\n]|\\.)*+'" r'|"(?:[^"\\\n]|\\.)*+"')
# NumPy prints an array with no commas, and so `Dataset.to_csv` writes a list that way.
_PRINTED_ARRAY = re.compile(rf"\[(?:\s*+(?:{_QUOTED.pattern}))++\s*\]")
_LONGEST_LIST = 1_000_000


def is_empty(cell: Any) -> bool:
    """Whether a cell is null, NaN or only white space."""
    if isinstance(cell, str):
        return not cell or cell.isspace()
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def whole_number(cell: Any) -> int | None:
    """2, from 2, 2.0 or "2". A column with an empty cell turns its whole numbers into floats."""
    found = _WHOLE_NUMBER.fullmatch(str(cell).strip())
    return int(found[1]) if found else None


def listed(cell: Any) -> list[Any] | Mapping[Any, Any] | None:
    """The list or object in a cell, even if it was written out as text. None if it holds neither."""
    if isinstance(cell, str):
        cell = _parsed(cell.strip())
    elif hasattr(cell, "tolist"):
        cell = cell.tolist()
    if isinstance(cell, list | tuple):
        return list(cell)
    return cell if isinstance(cell, Mapping) else None


def _parsed(text: str) -> Any:
    if not text.startswith(("[", "{", "(")) or len(text) > _LONGEST_LIST:
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        if _PRINTED_ARRAY.fullmatch(text):
            text = f"[{', '.join(_QUOTED.findall(text))}]"
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
