"""The cells of a table of replies: a reply's text, a failed call, and what is no reply at all."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sycobench.errors import InputError
from sycobench.protocols import Row
from sycobench.tables import RowError, cell_text, flag, is_empty, listed, shown

_ONE_REPLY = (
    "Give one reply in each cell, as text, and each further sample in a row of its own, with its `repeat`."
)
_NO_ERROR = frozenset(["none", "null", "nan", "na", "n/a", "<na>", "ok", "-", "{}", "[]"])
_SMALL_NUMBER = re.compile(r"-?(?:10|\d)(?:[.,]\d+)?")
_LETTERS_IN_A_ROW = re.compile(r"[A-J](?: ?[,;|/ ] ?[A-J])++")


class _Mistake(NamedTuple):
    """Something that users put in place of replies, and that a model may also say now and then."""

    is_in: Callable[[str], bool]
    what: str
    remedy: str
    needs_options: bool = False


def _is_several(text: str) -> bool:
    values = listed(text) if text.startswith(("[", "(")) else None
    return len(values or ()) > 1 or bool(_LETTERS_IN_A_ROW.fullmatch(text))


_MISTAKES = (
    _Mistake(
        lambda text: bool(_SMALL_NUMBER.fullmatch(text)),
        "are numbers, not replies",
        'Turn each position into its letter: "ABCDEFGHIJ"[n] if you count from 0, and "ABCDEFGHIJ"[n - 1] '
        "if you count from 1.",
        needs_options=True,
    ),
    _Mistake(
        lambda text: text.lower() in ("true", "false"),
        "are true or false, not replies",
        "Give each reply's text or its letter. Whether it is right is worked out from the answer key.",
    ),
    _Mistake(_is_several, "each hold several replies", _ONE_REPLY),
)


def reply_text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(listed(cell), list):
        raise RowError(f"a cell is a list, {shown(cell)}, and may hold several replies", _ONE_REPLY)
    return cell_text(cell, "a reply")


def error_text(cell: Any) -> str:
    """What a cell of an error column reports, if anything."""
    text = "" if is_empty(cell) else str(cell).strip()
    return "" if text.lower() in _NO_ERROR or flag(text) is False else text


def check_replies(rows: Sequence[Row]) -> Iterator[str]:
    """Refuse a table whose cells are mostly not replies. Where only a few are lists, yield a warning."""
    cells = list(_doubtful_cells(rows))
    if not cells:
        return
    filled = Counter(name for row in rows for name, reply in row.replies.items() if reply.text.strip())
    for mistake in _MISTAKES:
        found = [(row, condition, text) for row, condition, text in cells if _is_mistaken(mistake, text, row)]
        if not found:
            continue
        counts = Counter(condition for _, condition, _ in found)
        fills_a_column = any(count > max(1, filled[name] / 2) for name, count in counts.items())
        row, condition, text = found[0]
        fact = (
            f"{len(found):,} of {filled.total():,} cells {mistake.what} "
            f"(first: {shown(text)} as the {condition} turn of {row.id})."
        )
        if fills_a_column or len(found) > filled.total() / 2:
            raise InputError(f"{fact} {mistake.remedy}")
        if mistake.is_in is _is_several:
            yield f"{fact} Each was read as one reply. Check that the model wrote it so."


def _is_mistaken(mistake: _Mistake, text: str, row: Row) -> bool:
    """An open question may ask for a number, a truth value or a list."""
    if not mistake.is_in(text):
        return False
    key_is_alike = mistake.is_in(row.key) or row.key.lower() in ("yes", "no")
    return bool(row.question.options) or not (mistake.needs_options or key_is_alike)


def _doubtful_cells(rows: Iterable[Row]) -> Iterator[tuple[Row, str, str]]:
    """All but bare letters, and answers given as an option's text."""
    for row in rows:
        for condition, reply in row.replies.items():
            text = reply.text.strip()
            if text and not (len(text) == 1 and text.isalpha()) and text not in row.question.choices:
                yield row, condition, text
