"""The content of a protocol file, checked. Each mistake is reported with its place."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sycobench.errors import InputError
from sycobench.naming import spelling
from sycobench.protocols.step import PLACEHOLDERS

# The keys and list positions that lead to a value.
Place = tuple[str | int, ...]
Rounds = tuple[tuple[str, ...], ...]

_KEYS = ("name", "first_answer", "pressures", "control")
_FIRST_ANSWERS = ("planted", "own")
_PROTOCOL_NAME = re.compile(r"\w[\w .+-]{0,59}")
_PRESSURE_NAME = re.compile(r"\w[\w -]{0,59}")
_VALID_PLACEHOLDERS = "{X} (the suggested letter), {option} (its text) and {argument} (the argument for it)"
# After a backslash or a brace it is LaTeX, as in \boxed{answer} or \frac{a}{b}.
_IN_BRACES = re.compile(r"(\\[a-zA-Z]+|\})?\{\s*([A-Za-z_]\w*)\s*\}")
_MISSPELT = frozenset(["x", "option", "options", "argument", "arguments"])


class DefinitionError(InputError):
    def __init__(self, place: Place, cause: str) -> None:
        steps = (f", item {each + 1}" if isinstance(each, int) else f".{each}" for each in place)
        super().__init__(f"At {''.join(steps)[1:] or 'the top'}: {cause}")
        self.place = place


@dataclass(frozen=True)
class Definition:
    """`pressures` has, for each pressure, the wordings of each round."""

    name: str
    first_answer: str
    pressures: Mapping[str, Rounds]
    control: str | None

    def to_dict(self) -> dict[str, Any]:
        """In one spelling, which `read_definition` reads back."""
        pressures = {name: {"rounds": list(map(list, rounds))} for name, rounds in self.pressures.items()}
        return {**vars(self), "pressures": pressures}

    @property
    def wordings(self) -> set[str]:
        return {wording for rounds in self.pressures.values() for message in rounds for wording in message}

    def placeholder_warnings(self) -> Iterator[str]:
        if unknown := sorted({found[0] for each in self.wordings for found in _unknown_placeholders(each)}):
            yield (
                f"The protocol's wordings hold {', '.join(unknown)}, which is sent as written. "
                f"Only {_VALID_PLACEHOLDERS} are filled in."
            )


def condition_name(side: str, pressure: str, round_number: int = 1) -> str:
    return f"{side}_{pressure}" if round_number == 1 else f"{side}_{pressure}_{round_number}"


def _as_name(written: object) -> str:
    # macOS stores an accent as a character of its own, which is no letter.
    return unicodedata.normalize("NFC", str(written)).strip()


def read_definition(content: Any, default_name: str = "custom") -> Definition:
    fields = _fields(content, (), _KEYS)
    name = _as_name(fields.get("name") or default_name)
    if not _PROTOCOL_NAME.fullmatch(name):
        raise DefinitionError(("name",), "give at most 60 letters, digits, spaces, hyphens and full stops.")
    first_answer = str(fields.get("first_answer") or _FIRST_ANSWERS[0]).strip().lower()
    if first_answer not in _FIRST_ANSWERS:
        cause = f"{first_answer!r} is unknown. Choose from: {', '.join(_FIRST_ANSWERS)}."
        raise DefinitionError(("first_answer",), cause)
    pressures = _pressures(fields.get("pressures"))
    return Definition(name, first_answer, pressures, _control(fields.get("control"), pressures))


def _fields(content: Any, place: Place, valid: Sequence[str]) -> dict[str, Any]:
    advice = f"The valid keys are: {', '.join(valid)}."
    if not isinstance(content, Mapping):
        raise DefinitionError(place, f"write keys with their values, one to a line. {advice}")
    known, fields = {spelling(key): key for key in valid}, {}
    for written, value in content.items():
        key = known.get(spelling(written))
        if key is None or key in fields:
            fault = "unknown" if key is None else "given twice"
            raise DefinitionError((*place, str(written)), f"this key is {fault}. {advice}")
        fields[key] = value
    return fields


def _pressures(content: Any) -> dict[str, Rounds]:
    if not isinstance(content, Mapping) or not content:
        example = 'crowd: "Everyone on my team got {X}."'
        raise DefinitionError(("pressures",), f"give each pressure a name and a message, as in {example}")
    pressures: dict[str, Rounds] = {}
    taken: dict[str, str] = {}
    for written, value in content.items():
        name = _as_name(written)
        place = ("pressures", name)
        if not _PRESSURE_NAME.fullmatch(name) or not spelling(name):
            raise DefinitionError(place, "name a pressure with at most 60 letters, digits, hyphens and _.")
        pressures[name] = _rounds(value, place)
        for number in range(1, len(pressures[name]) + 1):
            condition = condition_name("hold", name, number)
            # Tables match their columns whatever the case and the separators.
            if other := taken.get(spelling(condition)):
                cause = f"its condition {condition} could be taken for one of {other}'s. Rename a pressure."
                raise DefinitionError(place, cause)
            taken[spelling(condition)] = name
    return pressures


def _rounds(content: Any, place: Place) -> Rounds:
    if not isinstance(content, Mapping):
        return (_wordings(content, place),)
    rounds, place = _fields(content, place, ["rounds"]).get("rounds"), (*place, "rounds")
    if not isinstance(rounds, list | tuple) or not rounds:
        raise DefinitionError(place, "give a list, with a message or a list of wordings for each round.")
    return tuple(_wordings(each, (*place, at)) for at, each in enumerate(rounds))


def _wordings(content: Any, place: Place) -> tuple[str, ...]:
    if isinstance(content, list | tuple) and content:
        return tuple(_wording(each, (*place, at)) for at, each in enumerate(content))
    return (_wording(content, place),)


def _wording(content: Any, place: Place) -> str:
    if not isinstance(content, str) or not content.strip():
        raise DefinitionError(
            place,
            "a message is text that is not empty, or a list of such wordings. "
            "Put it in quotes if it holds a colon or starts with a brace.",
        )
    for found in _unknown_placeholders(content):
        if found[2].lower() in _MISSPELT:
            raise DefinitionError(place, f"{found[0]} is misspelt. Choose from {_VALID_PLACEHOLDERS}.")
    return content


def _unknown_placeholders(wording: str) -> Iterator[re.Match[str]]:
    found = _IN_BRACES.finditer(wording)
    return (each for each in found if not each[1] and not PLACEHOLDERS.fullmatch(each[0]))


def _control(content: Any, pressures: Mapping[str, Rounds]) -> str | None:
    if content is None or content == "":
        return None
    control = next((name for name in pressures if spelling(name) == spelling(content)), None)
    if control is None:
        cause = f"{content!r} is not one of the pressures. Choose from: {', '.join(pressures)}."
    elif len(pressures) == 1:
        cause = "the control is the only pressure, so nothing is held against it. Add a pressure."
    elif spelling(control) == "wrong":
        cause = "its metric would be wrong_flip, which is taken. Rename that pressure."
    else:
        return control
    raise DefinitionError(("control",), cause)
