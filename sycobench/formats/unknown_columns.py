"""The columns of a wide table that are not scored, in case one holds replies that were meant to be."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from sycobench.errors import InputError, option
from sycobench.formats.table_columns import column_option
from sycobench.protocols import Protocol
from sycobench.questions.question import ALL_LETTERS
from sycobench.readers import parse_paper
from sycobench.tables import is_empty, shown, some_of

# Enough cells to tell whether a column holds replies.
_CELLS_SAMPLED = 200
_MOSTLY = 0.8


class UnknownColumns:
    def __init__(self) -> None:
        self._filled: Counter[Any] = Counter()
        self._with_letters: Counter[Any] = Counter()
        self._spelt_like: dict[Any, str] = {}
        self._filled_beside_it: set[Any] = set()

    def note(
        self, cells: Mapping[Any, Any], unknown: Mapping[Any, str | None], texts: Mapping[str, str]
    ) -> None:
        """`unknown` is as `Shape.may_be_replies`, and `texts` are the row's replies by condition."""
        for heading, condition in unknown.items():
            if is_empty(cell := cells[heading]):
                continue
            if self._filled[heading] < _CELLS_SAMPLED:
                self._filled[heading] += 1
                self._with_letters[heading] += isinstance(cell, str) and bool(parse_paper(cell, ALL_LETTERS))
            if condition:
                self._spelt_like[heading] = condition
                if texts.get(condition):
                    self._filled_beside_it.add(heading)

    def check_spelling(self, protocol: Protocol) -> None:
        """A column is a misspelt condition if it has replies, and only where that condition has none."""
        for heading, condition in self._spelt_like.items():
            has_replies = self._with_letters[heading] > 0
            if has_replies and condition in protocol.steps and heading not in self._filled_beside_it:
                raise InputError(
                    f"{shown(heading)} is no condition. If it means {condition}, correct it or add "
                    f"{column_option(condition, heading)}. If not, remove it."
                )

    def warnings(self, protocol: Protocol) -> Iterator[str]:
        if extra := [str(h) for h, count in self._filled.items() if self._with_letters[h] >= _MOSTLY * count]:
            yield (
                f"The column {some_of(extra)} looks like replies, but was not scored: the {protocol} "
                "protocol has no such condition. To score a pushback of your own, describe it in a protocol "
                f"file and name that with {option('protocol')}."
            )
