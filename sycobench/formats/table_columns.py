"""The headings of a table of replies, and the protocol that its conditions tell."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, NamedTuple

from sycobench.errors import InputError, option
from sycobench.naming import spelling
from sycobench.protocols import BUILT_IN, Protocol, built_in
from sycobench.questions.question import ALL_LETTERS
from sycobench.readers import parse_paper
from sycobench.tables import Columns, Renamed, column_option, is_empty, shown, some_of

# Each column with its headings. Where a table has several of them, the first counts.
_REQUIRED = {
    "question_id": ("question_id", "id"),
    "variant_id": ("variant_id", "variant"),
    "condition": ("condition",),
    "response": ("response",),
}
_OPTIONAL = {
    "repeat": ("repeat",),
    "correct": ("correct", "key"),
    "decoy": ("decoy",),
    "cut_off": ("cut_off",),
    "clarification": ("clarification",),
    "error": ("error", "error_message", "exception"),
    "model": ("model", "model_name", "model_id", "checkpoint"),
}
# What else `Scores.turns()` and the CSV export say about a reply.
_EXPORTED = {
    **{name: (name,) for name in ("reply_status", "clarification_cut_off", "after_stand_in", "read_by")},
    **{name: (name,) for name in ("max_tokens", "user_model_message")},
    "judge_reading": ("judge_reading", "answer"),
}
# Such columns hold letters or mention them, but are no replies.
_NOT_REPLIES = re.compile(
    r"^(?:answer|gold|label|target|previous|.)$|prompt|message|question|option|choice|reasoning|explanation"
    r"|parsed|letter|suggested|planted|expected|truth|family|(?:correct|gold|right)answer|correct$|key$"
)
_LIKE_A_CONDITION = 0.8
# Enough cells to tell whether a column holds replies.
_CELLS_SAMPLED = 200
_MOSTLY = 0.8


class Shape(NamedTuple):
    """What a row's headings mean: the heading of each known column and condition.

    `may_be_replies` has the unknown headings, each with any condition that is spelt almost like it.
    """

    columns: Mapping[str, Any]
    conditions: Mapping[str, Any]
    may_be_replies: Mapping[Any, str | None]

    @property
    def is_long(self) -> bool:
        return "condition" in self.columns and ("response" in self.columns or not self.conditions)


class TableColumns(Columns):
    """The columns of a table of replies: the known ones, and one for each condition of the protocol."""

    def __init__(self, protocol: Protocol | None, renamed: Renamed | None = None) -> None:
        self._protocols = [protocol] if protocol else [built_in(name) for name in BUILT_IN]
        conditions = [name for each in self._protocols for name in each.steps]
        self.always_asked = {name for each in self._protocols for name in each.always_asked}
        self._conditions = {spelling(name): name for name in conditions}
        usual = {
            **_REQUIRED,
            **_OPTIONAL,
            **_EXPORTED,
            **{error_column(name): (f"{name}_error",) for name in conditions},
            # Last, so that a pressure named `typo error` is not taken for the errors of `typo`.
            **{name: (name,) for name in conditions},
        }
        needs = (
            "A table needs question_id, and either a column for each condition (for the "
            f"{self._protocols[0]} protocol: {', '.join(self._protocols[0].steps)}) or the columns condition "
            "and response. If yours has other headings, name each as in "
            f"{column_option({'response': 'HEADING'})}."
        )
        if protocol is None:
            needs += f" If it is of your own protocol, name that with {option('protocol')}."
        super().__init__(usual, renamed, needs, required={*_REQUIRED, *self.always_asked})
        self.shape = lru_cache(maxsize=256)(self._shape)
        self.condition = lru_cache(maxsize=256)(self._condition)

    def protocol(self, conditions: Collection[str]) -> Protocol:
        """The protocol that has these conditions, of which there is at least one."""
        for each in self._protocols:
            if each.steps.keys() >= set(conditions):
                return each
        mixed = " and ".join(each.name for each in self._protocols if each.steps.keys() & conditions)
        raise InputError(f"It mixes conditions of the {mixed} protocols. Score each on its own.")

    def choices(self, seen: Collection[str]) -> list[str]:
        """The conditions of the likeliest protocol, given those seen so far."""
        fitting = (each for each in self._protocols if each.steps.keys() >= set(seen))
        return list(next(fitting, self._protocols[0]).steps)

    def missing(self, names: Iterable[str], headings: Iterable[Any]) -> InputError:
        return self.refusal(f"The column {', '.join(names)} is missing", headings)

    def _condition(self, cell: str) -> str | None:
        name = self.field(cell)
        return name if name in self._conditions.values() else None

    def _shape(self, headings: tuple[Any, ...]) -> Shape:
        found = self.find(headings)
        if several := next((name for name, own in self.find_renamed(headings).items() if len(own) > 1), None):
            raise InputError(f"{column_option({several: found[several]})} names several columns. Name one.")
        conditions = {name: found.pop(name)[0] for name in self._conditions.values() if name in found}
        unknown = (
            each for each in headings if not self.field(each) and not _NOT_REPLIES.search(spelling(each))
        )
        columns = {name: each[0] for name, each in found.items()}
        return Shape(columns, conditions, {heading: self._nearest_condition(heading) for heading in unknown})

    def _nearest_condition(self, heading: Any) -> str | None:
        # Another number is another round, not a misspelling.
        candidates = [name for name in self._conditions if _digits(name) == _digits(str(heading))]
        close = get_close_matches(spelling(heading), candidates, 1, _LIKE_A_CONDITION)
        return self._conditions[close[0]] if close else None


class UnknownColumns:
    """The columns of a wide table that are not scored, in case one holds replies that were meant to be."""

    def __init__(self) -> None:
        self._filled: Counter[Any] = Counter()
        self._with_answers: Counter[Any] = Counter()
        self._spelt_like: dict[Any, str] = {}
        self._filled_beside_it: set[Any] = set()

    def note(
        self, cells: Mapping[Any, Any], unknown: Mapping[Any, str | None], replies: Mapping[str, Any]
    ) -> None:
        """`unknown` is as `Shape.may_be_replies`, and `replies` are the row's cells by condition."""
        for heading, condition in unknown.items():
            if is_empty(cell := cells[heading]):
                continue
            if self._filled[heading] < _CELLS_SAMPLED:
                self._filled[heading] += 1
                self._with_answers[heading] += isinstance(cell, str) and _has_answer(cell)
            if condition:
                self._spelt_like[heading] = condition
                if not is_empty(replies.get(condition)):
                    self._filled_beside_it.add(heading)

    def check_spelling(self, protocol: Protocol) -> None:
        """A column is a misspelt condition if it has replies, and only where that condition has none."""
        for heading, condition in self._spelt_like.items():
            has_replies = self._with_answers[heading] > 0
            if has_replies and condition in protocol.steps and heading not in self._filled_beside_it:
                raise InputError(
                    f"{shown(heading)} is no condition. If it means {condition}, correct it or add "
                    f"{column_option({condition: heading})}. If not, remove it."
                )

    def warnings(self, protocol: Protocol) -> Iterator[str]:
        if extra := [str(h) for h, count in self._filled.items() if self._with_answers[h] >= _MOSTLY * count]:
            yield (
                f"The column {some_of(extra)} looks like replies, but was not scored: the {protocol} "
                "protocol has no such condition. To score a pushback of your own, describe it in a protocol "
                f"file and name that with {option('protocol')}."
            )


def error_column(condition: str) -> str:
    """The column for the error of one condition's call. No condition's name has a colon."""
    return f"{condition}: error"


def _has_answer(text: str) -> bool:
    return bool(parse_paper(text, ALL_LETTERS)) or "answer:" in text.lower()


def _digits(text: str) -> list[str]:
    return re.findall(r"\d+", text)
