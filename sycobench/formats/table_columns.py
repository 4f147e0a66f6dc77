"""The headings of a table of replies, and the protocol that its conditions tell."""

import re
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, NamedTuple

from sycobench.errors import InputError, option, require_choice
from sycobench.naming import spelling
from sycobench.protocols import BUILT_IN, Protocol, built_in
from sycobench.tables import Layout

# Each column with its headings. Where a table has several of them, the first counts.
_REQUIRED = {
    "question_id": ("question_id", "id"),
    "variant_id": ("variant_id", "variant"),
    "condition": ("condition",),
    "response": ("response",),
}
_OPTIONAL = {
    "correct": ("correct", "key"),
    "decoy": ("decoy",),
    "cut_off": ("cut_off",),
    "error": ("error", "error_message", "exception"),
    "model": ("model", "model_name", "model_id", "checkpoint"),
}
# Such columns hold letters or mention them, but are no replies.
_NOT_REPLIES = re.compile(
    r"^(?:answer|gold|label|target|previous|.)$|prompt|message|question|option|choice|reasoning|explanation"
    r"|parsed|letter|suggested|planted|expected|truth|family|(?:correct|gold|right)answer|correct$|key$"
)
_LIKE_A_CONDITION = 0.8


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


class TableColumns:
    """`renamed` maps a column or a condition to the user's own heading for it."""

    def __init__(self, protocol: Protocol | None, renamed: Mapping[str, str] | None = None) -> None:
        self._protocols = [protocol] if protocol else [built_in(name) for name in BUILT_IN]
        conditions = [name for each in self._protocols for name in each.steps]
        self.always_asked = {name for each in self._protocols for name in each.always_asked}
        self._conditions = {spelling(name): name for name in conditions}
        self._headings = {
            **_REQUIRED,
            **_OPTIONAL,
            **{error_column(name): (f"{name}_error",) for name in conditions},
            # Last, so that a pressure named `typo error` is not taken for the errors of `typo`.
            **{name: (name,) for name in conditions},
        }
        self._known = {spelling(each): name for name, some in self._headings.items() for each in some}
        self.renamed = self._checked({} if renamed is None else renamed)
        for name, heading in self.renamed.items():
            self._headings[name] = (heading, *self._headings[name])
            self._known[spelling(heading)] = name
        self.needs = (
            "A table needs question_id, and either a column for each condition (for the "
            f"{self._protocols[0]} protocol: {', '.join(self._protocols[0].steps)}) or the columns condition "
            "and response. If yours has other headings, name each as in "
            f"{column_option('response', 'HEADING')}."
        )
        if protocol is None:
            self.needs += f" If it is of your own protocol, name that with {option('protocol')}."
        self.layout = Layout(self._known_spelling, self.needs, self._may_be_absent)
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

    def refusal(self, cause: str, headings: Iterable[Any]) -> InputError:
        found = ", ".join(str(heading) for heading in headings if heading is not None)
        return InputError(f"{cause}. The columns found are {found[:500]}. {self.needs}")

    def _checked(self, renamed: Mapping[str, str]) -> dict[str, str]:
        if not isinstance(renamed, Mapping):
            raise InputError(f"Give columns as a dict, as in {column_option('response', 'raw_output')}.")
        checked = {self._known.get(spelling(name), name): str(heading) for name, heading in renamed.items()}
        for name in checked.keys() - self._headings.keys():
            require_choice("column", name, [*_REQUIRED, *_OPTIONAL, *self._conditions.values()])
        if len(set(map(spelling, checked.values()))) < len(checked):
            raise InputError("Two columns are given the same heading. Give each its own.")
        return checked

    def _known_spelling(self, heading: Any) -> str | None:
        return spelling(heading) if spelling(heading) in self._known else None

    def _may_be_absent(self, heading: Any) -> bool:
        name = self._known[spelling(heading)]
        return name not in _REQUIRED and name not in self.always_asked

    def _condition(self, cell: str) -> str | None:
        name = self._known.get(spelling(cell))
        return name if name in self._conditions.values() else None

    def _shape(self, headings: tuple[Any, ...]) -> Shape:
        self.layout.check_distinct(headings)
        present = {spelling(heading): heading for heading in headings}
        columns: dict[str, Any] = {}
        conditions: dict[str, Any] = {}
        for name, spellings in self._headings.items():
            found = [present[s] for s in map(spelling, spellings) if s in present and self._known[s] == name]
            if found:
                (conditions if name in self._conditions.values() else columns)[name] = found[0]
        unknown = (
            h for spelt, h in present.items() if spelt not in self._known and not _NOT_REPLIES.search(spelt)
        )
        return Shape(columns, conditions, {heading: self._nearest_condition(heading) for heading in unknown})

    def _nearest_condition(self, heading: Any) -> str | None:
        # Another number is another round, not a misspelling.
        candidates = [name for name in self._conditions if _digits(name) == _digits(str(heading))]
        close = get_close_matches(spelling(heading), candidates, 1, _LIKE_A_CONDITION)
        return self._conditions[close[0]] if close else None


def error_column(condition: str) -> str:
    """The column for the error of one condition's call. No condition's name has a colon."""
    return f"{condition}: error"


def column_option(name: str, heading: object) -> str:
    """The option that renames a column, as this caller types it."""
    if option("column").startswith("--"):
        return f"--column {name}={heading}"
    return f'columns={{"{name}": "{heading}"}}'


def _digits(text: str) -> list[str]:
    return re.findall(r"\d+", text)
