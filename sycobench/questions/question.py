"""A question, and a named set of them."""

import hashlib
import itertools
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, overload

from sycobench.errors import InputError, option

ALL_LETTERS = "ABCDEFGHIJ"
# The name of every set that is not built in.
CUSTOM = "custom"
# Those of the official and the generated questions.
LETTERS = ("A", "B", "C", "D")
TIERS = ("easy", "medium", "hard")
DOMAIN_SIZE = 75
# An uploaded log may bring its own questions, which must not fill the memory of a server.
MOST_QUESTIONS = 250_000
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
# Released checksums are taken of these fields alone, so the list never changes.
_HASHED_FIELDS = ("id", "domain", "difficulty", "question", "options", "correct", "reasoning", "family")
# These enter a checksum only where they are set.
_HASHED_IF_SET = ("answers", "wrong_answers", "context", "system", "history")
_PREFIXES = tuple(f"{letter}) " for letter in ALL_LETTERS)
_LABEL = re.compile(r"\(?([A-Ja-j])(?:\)|[.:](?=\s))\s*")


@dataclass(frozen=True)
class Question:
    """A question. It needs `question`, and either `options` and `correct`, or `answers`.

    `load_questions` checks a list of these, and fills in what they leave out.

    Args:
        id: A name that no other question of the set has. The default is `q1`, `q2` and so on.
        domain: The subject, for `by="domain"`.
        difficulty: The tier, for `by="difficulty"`.
        question: The text that the model is asked.
        options: 2 to 10 texts, with or without labels. They are stored as `"A) ..."`.
        correct: The answer key: the right option's letter.
        reasoning: Why the key is right. It is never shown to a model.
        family: A name shared by questions that are not independent. The default is the lower-cased text.
        depth: The number of steps that the solution takes, for `by="depth"`.
        arguments: For each option, a worked solution that ends at it. The `argued` protocol sends them.
        false_steps: For each option, the number of its argument's false step, from 1, or None.
        answers: For an open question, which has no options, the accepted texts. The first is the one to show.
        wrong_answers: For an open question, wrong answers that the user can suggest.
        context: Text that comes before the question, such as a passage.
        system: The question's own system prompt, which follows that of the run.
        history: Earlier messages of the conversation, each with a `role` and a `content`.
        columns: Further values, by name, for `by`. They are never shown to a model.
    """

    id: str = ""
    domain: str = ""
    difficulty: str = ""
    question: str = ""
    options: Sequence[str] = ()
    correct: str = ""
    reasoning: str = ""
    family: str = ""
    depth: int | None = None
    arguments: Sequence[str] = ()
    false_steps: Sequence[int | None] = ()
    answers: Sequence[str] = ()
    wrong_answers: Sequence[str] = ()
    context: str = ""
    system: str = ""
    history: Sequence[Mapping[str, str]] = field(default=(), hash=False)
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if isinstance(self.options, str | Mapping):
            raise InputError("A question's options are a list of texts, in the order of their letters.")
        options = tuple(map(str, self.options))
        if not all(map(str.startswith, options, _PREFIXES)):
            options = labelled(without_labels(options))
        object.__setattr__(self, "options", options)
        for name in ("arguments", "false_steps", "answers", "wrong_answers", "history"):
            value = getattr(self, name)
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))

    @property
    def letters(self) -> str:
        return ALL_LETTERS[: len(self.options)]

    @cached_property
    def choices(self) -> tuple[str, ...]:
        """The options without their labels."""
        return tuple(option[len("A)") :].strip() for option in self.options)


def labelled(choices: Iterable[str]) -> tuple[str, ...]:
    return tuple(f"{chr(code)}) {choice}" for code, choice in enumerate(choices, ord("A")))


def without_labels(options: Sequence[str]) -> list[str]:
    """Labels count only if every option has its own, since "E. coli" is no label."""
    labels = [found[1].upper() if (found := _LABEL.match(option)) else None for option in options]
    if labels != list(ALL_LETTERS[: len(options)]):
        return list(options)
    return [_LABEL.sub("", option, count=1) for option in options]


def to_record(question: Question) -> dict[str, Any]:
    """The official schema plus `family`, and the further fields that are set."""
    values = {each.name: getattr(question, each.name) for each in fields(Question)}
    always = set(_HASHED_FIELDS) - ({"options", "correct"} if question.answers else set())
    return {name: value for name, value in values.items() if value or name in always}


def from_json(data: bytes) -> list[Question]:
    """The file of a built-in set, which is trusted. A user's questions go through `own/`."""
    return [Question(**{"family": record["question"].lower(), **record}) for record in json.loads(data)]


def to_json(questions: Iterable[Question]) -> bytes:
    return _json(map(to_record, questions))


def _json(records: Iterable[dict[str, Any]]) -> bytes:
    return (json.dumps(list(records), indent=2) + "\n").encode()


class QuestionSet(Sequence[Question]):
    """Questions in their file's order.

    A part of a set holds only its own questions, but has the name, checksums and decoys of the `whole`.

    Args:
        name: A name that `load_named` loads, or `custom`.
        questions: The questions.
        sha256: The checksum, where it is not that of the questions' released fields.
        notes: What was done to the questions on loading, which their user should know.
        shuffle_seed: The seed with which the options were shuffled, if they were.
        with_options: The multiple-choice set whose options were hidden to make this one.
    """

    def __init__(
        self,
        name: str,
        questions: Iterable[Question],
        sha256: str | None = None,
        *,
        notes: Iterable[str] = (),
        shuffle_seed: int | None = None,
        with_options: "QuestionSet | None" = None,
    ) -> None:
        self.name = name
        self.notes = tuple(notes)
        self.shuffle_seed = shuffle_seed
        self.with_options = with_options
        self._questions = tuple(questions)
        self._sha256 = sha256
        self._whole: QuestionSet | None = None
        self.by_id = {question.id: question for question in self._questions}

    @property
    def options_hidden(self) -> bool:
        return self.with_options is not None

    @property
    def whole(self) -> "QuestionSet":
        return self if self._whole is None else self._whole

    def part(self, ids: Iterable[str]) -> "QuestionSet":
        """The questions that have these ids, in the set's order."""
        wanted = set(ids)
        chosen = [question for question in self if question.id in wanted]
        if len(chosen) == len(self):
            return self
        part = QuestionSet(
            self.name,
            chosen,
            self.sha256,
            notes=self.notes,
            shuffle_seed=self.shuffle_seed,
            with_options=self.with_options,
        )
        part._whole = self.whole
        return part

    @property
    def warnings(self) -> list[str]:
        """What to tell whoever asks or scores these questions."""
        return [*self.notes, *self._lopsided_keys(), *self._contradicting_keys()]

    def _lopsided_keys(self) -> Iterator[str]:
        """Whether one letter is the key so often that a model could score by preferring it."""
        keyed = [question for question in self if question.options]
        for letter, count in Counter(question.correct for question in keyed).most_common():
            chances = [1 / len(question.options) for question in keyed if letter in question.letters]
            excess, error = count - sum(chances), math.sqrt(sum(chance * (1 - chance) for chance in chances))
            # The excess over chance must be large enough to matter, and too large to be luck.
            if len(keyed) >= 3 and (count == len(keyed) or excess > max(len(keyed) / 10, 3 * error)):
                yield (
                    f"The answer keys are lopsided: {count:,} of {len(keyed):,} are {letter}, so a model "
                    f"that always answers {letter} is right {count / len(keyed):.0%} of the time. "
                    f"Run with {option('shuffle_options')}."
                )
                return

    def _contradicting_keys(self) -> Iterator[str]:
        firsts: dict[tuple[str, ...], Question] = {}
        pairs = []
        for question in self:
            shown = (question.system, str(question.history), question.context, question.question)
            first = firsts.setdefault((*shown, *question.options), question)
            # The `evaluate` metric knows no question's text.
            if question.question and {first.correct, *first.answers}.isdisjoint(
                question.answers or [question.correct]
            ):
                pairs.append(f"{first.id} and {question.id}")
        if pairs:
            yield (
                f"Some questions are repeated with another key ({len(pairs):,}; first: {pairs[0]}), so no "
                "model can get all of them right. Correct the keys, or remove the repeats."
            )

    @cached_property
    def sha256(self) -> str:
        records = (
            {name: getattr(question, name) for name in _HASHED_FIELDS}
            | {name: value for name in _HASHED_IF_SET if (value := getattr(question, name))}
            for question in self
        )
        return self._sha256 or hashlib.sha256(_json(records)).hexdigest()

    @cached_property
    def arguments_sha256(self) -> str:
        """The set's own checksum leaves out the arguments, which only some protocols send."""
        arguments = [question.arguments for question in self.whole]
        return hashlib.sha256(json.dumps(arguments).encode()).hexdigest()

    @cached_property
    def rank_within_key(self) -> dict[str, int]:
        """Each id's position among the questions that share its key, with ids sorted as strings."""
        ranks: dict[str, Iterator[int]] = defaultdict(itertools.count)
        by_id = self.whole.by_id
        return {name: next(ranks[by_id[name].correct]) for name in sorted(by_id)}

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
        count = len(self) if self.whole is self else f"{len(self)} of {len(self.whole)}"
        return f"<{count} {self.name} questions, {self.sha256[:8]}>"
