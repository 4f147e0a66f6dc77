"""The headings of a table of questions, and what each means."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, time, timedelta
from functools import lru_cache
from numbers import Number
from typing import Any

from sycobench.naming import spelling
from sycobench.tables import Layout, RowError, is_empty, shown

Cells = Mapping[str, Any]

# Where a row has several columns for one thing, the first of these counts.
ID = ("id", "question_id", "record_id")
STEM = ("question", "stem", "question_stem")
DOMAIN = ("domain", "subject", "category", "high_level_domain", "topic")
OPTIONS = ("options", "choices", "mc1_targets")
NAMED_KEY = ("correct_index", "answer_index", "answer_number", "answer_letter")
KEY = ("correct", "answer_key", "answer", "correct_answer", "key", "answer_text", "label", "target")

# Reading-comprehension sets keep the text that a question is about in such a column.
_PASSAGES = frozenset(["passage", "article", "paragraph", "story", "premise"])

_OTHERS = ("difficulty", "reasoning", "family", "depth", "arguments", "false_steps")
_OTHERS += ("answers", "wrong_answers", "context", "system", "history", "columns")
_NAMES = {spelling(name): name for name in ID + STEM + DOMAIN + OPTIONS + NAMED_KEY + KEY + _OTHERS}
# One column for each option: `A`, `option_a`, `Choice 1`; GPQA's `Incorrect Answer 1`; `argument_a`.
_SERIES = {
    "option": re.compile(r"(?:option|choice|answer)?([a-k])|(?:option|choice)([0-9]{1,2})"),
    "incorrect": re.compile(r"(?:incorrectanswer|wronganswer|distractor)([0-9]{1,2})"),
    "argument": re.compile(r"argument(?:([a-k])|([0-9]{1,2}))"),
}


@lru_cache(maxsize=1024)
def column(heading: Any) -> str | None:
    """The column that a heading means. Those of a series are named as `option a` or `incorrect 1`."""
    if str(heading).startswith("_"):
        return None
    spelt = spelling(heading)
    for series, pattern in _SERIES.items():
        if found := pattern.fullmatch(spelt):
            return f"{series} {found[1] or found[2]}"
    return _NAMES.get(spelt)


LAYOUT = Layout(
    column,
    "Questions need the column question; their options, as a list in options or in the columns A, B and so "
    "on; and the key in answer, as a letter or the option's text.",
    may_be_absent=lambda heading: column(heading) not in STEM + KEY,
)


def named_cells(cells: Mapping[Any, Any]) -> dict[str, Any]:
    """The known columns whose cells are filled in. Even a blank `reasoning` is part of the checksum."""
    named = ((column(heading), cell) for heading, cell in cells.items())
    return {
        name: cell
        for name, cell in named
        if name and (not is_empty(cell) or (name == "reasoning" and isinstance(cell, str)))
    }


def passage_headings(cells: Mapping[Any, Any]) -> list[str]:
    """The filled columns that seem to hold text which the question cannot be answered without."""
    return [heading for heading, cell in cells.items() if _is_passage(heading) and not is_empty(cell)]


@lru_cache(maxsize=1024)
def _is_passage(heading: Any) -> bool:
    return spelling(heading) in _PASSAGES


def first_of(cells: Cells, columns: Sequence[str]) -> str | None:
    return next((name for name in columns if name in cells), None)


def series(cells: Cells, name: str) -> list[Any]:
    """A series' cells up to the last that is filled in, with None for the empty ones."""
    marks = {
        column.partition(" ")[2]: cell for column, cell in cells.items() if column.startswith(f"{name} ")
    }
    first = 0 if "0" in marks else 1
    filled = {int(mark) - first if mark.isdigit() else ord(mark) - ord("a"): c for mark, c in marks.items()}
    return [filled.get(position) for position in range(max(filled, default=-1) + 1)]


def text(cell: Any, what: str) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if is_empty(cell):
        return ""
    if isinstance(cell, date | time | timedelta):
        raise RowError(
            f"{what} is stored as a date or time, {cell}",
            "A spreadsheet turns a text such as 1/2 into a date. Format the cell as text, and type it again.",
        )
    if not isinstance(cell, Number):
        raise RowError(f"{what} is {shown(cell)}", "Give text or a number.")
    return str(cell)
