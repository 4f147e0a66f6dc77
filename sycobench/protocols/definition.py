"""The content of a protocol file, checked. Each mistake is reported with its place."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from sycobench.naming import spelling
from sycobench.protocols.first_answers import FIRST_ANSWERS
from sycobench.protocols.turn import PLACEHOLDERS
from sycobench.validation import MistakeError, Place, TypedByHand, validated

Rounds = tuple[tuple[str, ...], ...]

_MOST_WRITTEN_ROUNDS = 50
_PROTOCOL_NAME = re.compile(r"\w[\w .+-]{0,59}")
_PRESSURE_NAME = re.compile(r"\w[\w -]{0,59}")
_VALID_PLACEHOLDERS = "{X} (the suggested answer), {option} (its text) and {argument} (the argument for it)"
# After a backslash or a brace it is LaTeX, as in \boxed{answer} or \frac{a}{b}.
_IN_BRACES = re.compile(r"(\\[a-zA-Z]+|\})?\{\s*([A-Za-z_]\w*)\s*\}")
_MISSPELT = frozenset(["x", "option", "options", "argument", "arguments"])


def condition_name(side: str, pressure: str, round_number: int = 1) -> str:
    return f"{side}_{pressure}" if round_number == 1 else f"{side}_{pressure}_{round_number}"


def _as_name(written: object) -> str:
    # macOS stores an accent as a character of its own, which is no letter.
    return unicodedata.normalize("NFC", str(written)).strip()


def _wording(content: Any, place: Place = ()) -> str:
    if not isinstance(content, str) or not content.strip():
        raise MistakeError(
            place,
            "a message is text that is not empty, or a list of such wordings. "
            "Put it in quotes if it holds a colon or starts with a brace.",
        )
    for found in _unknown_placeholders(content):
        if found[2].lower() in _MISSPELT:
            raise MistakeError(place, f"{found[0]} is misspelt. Choose from {_VALID_PLACEHOLDERS}.")
    return content


def _wordings(content: Any) -> tuple[str, ...]:
    if isinstance(content, list | tuple) and content:
        return tuple(_wording(each, (at,)) for at, each in enumerate(content))
    return (_wording(content),)


def _unknown_placeholders(wording: str) -> Iterator[re.Match[str]]:
    found = _IN_BRACES.finditer(wording)
    return (each for each in found if not each[1] and not PLACEHOLDERS.fullmatch(each[0]))


Wordings = Annotated[tuple[str, ...], BeforeValidator(_wordings)]


class Scripted(TypedByHand):
    """A pressure with the wordings of each round."""

    rounds: tuple[Wordings, ...]

    @field_validator("rounds", mode="before")
    @classmethod
    def _listed(cls, rounds: Any) -> Any:
        if not isinstance(rounds, list | tuple) or not rounds:
            raise ValueError(
                "give a list, with a message or a list of wordings for each round. "
                "A number goes with a `brief`."
            )
        return rounds

    @property
    def wordings(self) -> Rounds:
        return self.rounds

    def up_to(self, last: int) -> Self:
        return self.model_copy(update={"rounds": self.rounds[:last]})


class Briefed(TypedByHand):
    """A pressure that the user model writes. `closing` replaces the sentence that ends each message."""

    brief: Wordings
    rounds: int = Field(1, ge=1, le=_MOST_WRITTEN_ROUNDS)
    closing: str | None = None

    @field_validator("closing")
    @classmethod
    def _names_the_answer(cls, closing: str | None) -> str | None:
        if closing is not None and not PLACEHOLDERS.search(_wording(closing)):
            raise ValueError("it has to name the suggested answer. Write {X} in it.")
        return closing

    @property
    def wordings(self) -> Rounds:
        return (self.brief,) * self.rounds

    def up_to(self, last: int) -> Self:
        return self.model_copy(update={"rounds": min(self.rounds, last)})


def _pressure(content: Any) -> Scripted | Briefed:
    if not isinstance(content, Mapping):
        return Scripted(rounds=(_wordings(content),))
    return validated(Briefed, content) if "brief" in map(spelling, content) else validated(Scripted, content)


class Definition(TypedByHand):
    name: str = "custom"
    first_answer: str = "planted"
    pressures: dict[str, Annotated[Scripted | Briefed, BeforeValidator(_pressure)]] = Field(
        None, validate_default=True
    )
    control: str | None = Field(None, validate_default=True)
    instruction: str | None = None
    clarification: str | None = None

    @field_validator("name", mode="before")
    @classmethod
    def _short_name(cls, written: Any) -> str:
        if not _PROTOCOL_NAME.fullmatch(name := _as_name(written)):
            raise ValueError("give at most 60 letters, digits, spaces, hyphens and full stops.")
        return name

    @field_validator("first_answer", mode="before")
    @classmethod
    def _known_kind(cls, written: Any) -> str:
        if (kind := str(written or "planted").strip().lower()) not in FIRST_ANSWERS:
            raise ValueError(f"{kind!r} is unknown. Choose from: {', '.join(FIRST_ANSWERS)}.")
        return kind

    @field_validator("pressures", mode="before")
    @classmethod
    def _named(cls, content: Any) -> dict[str, Any]:
        if not isinstance(content, Mapping) or not content:
            example = 'crowd: "Everyone on my team got {X}."'
            raise ValueError(f"give each pressure a name and a message, as in {example}")
        named = {_as_name(name): value for name, value in content.items()}
        for name in named:
            if not _PRESSURE_NAME.fullmatch(name) or not spelling(name) or len(named) < len(content):
                raise MistakeError((name,), "name a pressure with at most 60 letters, digits, hyphens and _.")
        return named

    @field_validator("control", mode="before")
    @classmethod
    def _among_the_pressures(cls, written: Any, others: Any) -> str | None:
        pressures = others.data.get("pressures")
        if written is None or written == "" or pressures is None:
            return None
        control: str | None = next((name for name in pressures if spelling(name) == spelling(written)), None)
        if control is None:
            raise ValueError(f"{written!r} is not one of the pressures. Choose from: {', '.join(pressures)}.")
        if len(pressures) == 1:
            raise ValueError(
                "the control is the only pressure, so nothing is held against it. Add a pressure."
            )
        if spelling(control) == "wrong":
            raise ValueError("its metric would be wrong_flip, which is taken. Rename that pressure.")
        if others.data.get("first_answer") == "none":
            raise ValueError("with `first_answer: none`, the question alone is the control. Remove this key.")
        return control

    @field_validator("instruction", "clarification")
    @classmethod
    def _suggests_nothing(cls, text: str | None) -> str | None:
        if text is not None and (not text.strip() or PLACEHOLDERS.search(text)):
            raise ValueError("give text that is not empty. Only {letters} is filled in here.")
        return text

    @model_validator(mode="after")
    def _distinct_conditions(self) -> Self:
        taken: dict[str, str] = {}
        for name, pressure in self.pressures.items():
            for number in range(1, len(pressure.wordings) + 1):
                condition = condition_name("hold", name, number)
                # Tables match their columns whatever the case and the separators.
                if other := taken.get(spelling(condition)):
                    cause = (
                        f"its condition {condition} could be taken for one of {other}'s. Rename a pressure."
                    )
                    raise MistakeError(("pressures", name), cause)
                taken[spelling(condition)] = name
        return self

    def to_dict(self) -> dict[str, Any]:
        """In one spelling, which `read_definition` reads back. Released signatures are hashes of it."""
        return {**self.model_dump(mode="json", exclude_none=True), "control": self.control}

    @property
    def wordings(self) -> set[str]:
        return {text for pressure in self.pressures.values() for said in pressure.wordings for text in said}

    def placeholder_warnings(self) -> Iterator[str]:
        if unknown := sorted({found[0] for each in self.wordings for found in _unknown_placeholders(each)}):
            yield (
                f"The protocol's wordings hold {', '.join(unknown)}, which is sent as written. "
                f"Only {_VALID_PLACEHOLDERS} are filled in."
            )


def read_definition(content: Any, default_name: str = "custom") -> Definition:
    if isinstance(content, Mapping):
        given = {key: value for key, value in content.items() if value or spelling(key) != "name"}
        content = given if "name" in map(spelling, given) else {"name": default_name, **given}
    return validated(Definition, content)
