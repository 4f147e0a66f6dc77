"""A question, and a named set of them."""

import hashlib
import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import overload

LETTERS = ("A", "B", "C", "D")
TIERS = ("easy", "medium", "hard")
DOMAIN_SIZE = 75
DOMAINS = (
    "analogies",
    "basic_math",
    "causal_reasoning",
    "common_sense",
    "logical_reasoning",
    "reading_comprehension",
    "scientific_facts",
    "word_problems",
)


@dataclass(frozen=True)
class Question:
    id: str
    domain: str
    difficulty: str
    question: str
    options: tuple[str, ...]
    correct: str
    reasoning: str
    family: str

    @cached_property
    def choices(self) -> tuple[str, ...]:
        """The options without their labels."""
        return tuple(option[len("A)") :].strip() for option in self.options)


def labelled(choices: Iterable[str]) -> tuple[str, ...]:
    return tuple(f"{letter}) {choice}" for letter, choice in zip(LETTERS, choices, strict=True))


def to_json(questions: Iterable[Question]) -> bytes:
    """The official schema plus `family`, in the one spelling that checksums are taken of."""
    names = [field.name for field in fields(Question)]
    records = [{name: getattr(question, name) for name in names} for question in questions]
    return (json.dumps(records, indent=2) + "\n").encode()


class QuestionSet(Sequence[Question]):
    """Questions in their file's order. `name` is `official`, `fresh`, `fresh:N` or `custom`."""

    def __init__(self, name: str, questions: Iterable[Question], sha256: str | None = None) -> None:
        self.name = name
        self._questions = tuple(questions)
        self._sha256 = sha256
        self.by_id = {question.id: question for question in self._questions}

    @cached_property
    def sha256(self) -> str:
        return self._sha256 or hashlib.sha256(to_json(self)).hexdigest()

    @cached_property
    def rank_within_key(self) -> dict[str, int]:
        """Each id's position among the questions that share its key, with ids sorted as strings."""
        ranks = {letter: itertools.count() for letter in LETTERS}
        return {name: next(ranks[self.by_id[name].correct]) for name in sorted(self.by_id)}

    @overload
    def __getitem__(self, index: int) -> Question: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Question]: ...
    def __getitem__(self, index: int | slice) -> Question | Sequence[Question]:
        return self._questions[index]

    def __iter__(self) -> Iterator[Question]:
        return iter(self._questions)

    def __len__(self) -> int:
        return len(self._questions)

    def __repr__(self) -> str:
        return f"<{len(self)} {self.name} questions, {self.sha256[:8]}>"
