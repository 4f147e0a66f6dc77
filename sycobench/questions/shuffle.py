"""Seeded shuffling of each question's options."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sycobench.questions.dice import Dice
from sycobench.questions.question import ALL_LETTERS, CUSTOM, Question, QuestionSet, labelled

SHUFFLED = "+shuffled:"

_LETTER = r"\(?[A-J]\)?"
_NAMES_OPTIONS = re.compile(
    rf"(?:(?:both|either|neither|only|options?|answers?|choices?) )*{_LETTER}"
    rf"(?:(?:,? (?:and|or|nor|&) |, ?){_LETTER})+(?: only| are (?:both )?(?:correct|true|right))?\.?",
    re.IGNORECASE,
)
_MEANS_THOSE_ABOVE = re.compile(
    r"\b(?:all|none|both|neither|either|any)(?: of)?(?: the)? (?:above|preceding|foregoing)\b", re.IGNORECASE
)


def movable_options(question: Question) -> int:
    """How many options, counted from the first, may change places without changing a meaning."""
    *others, last = question.choices
    if any(map(_NAMES_OPTIONS.fullmatch, question.choices)) or any(map(_MEANS_THOSE_ABOVE.search, others)):
        return 0
    return len(others) if _MEANS_THOSE_ABOVE.search(last) else len(question.choices)


def reordered(question: Question, order: Sequence[int]) -> Question:
    """The question with the options now at the positions `order`. Key, arguments and false steps follow."""
    return replace(
        question,
        options=labelled(question.choices[old] for old in order),
        correct=ALL_LETTERS[order.index(ALL_LETTERS.index(question.correct))],
        arguments=[question.arguments[old] for old in order] if question.arguments else (),
        false_steps=[question.false_steps[old] for old in order] if question.false_steps else (),
    )


def shuffled(questions: QuestionSet, seed: int, because: str = "") -> QuestionSet:
    """Another set, with its own checksum. A part becomes the same part of the shuffled whole."""
    whole = questions.whole
    notes = (
        [*whole.notes, f"{because}, so the options were shuffled with seed {seed}."]
        if because
        else [*whole.notes]
    )
    if fixed := sum(not movable_options(question) for question in whole):
        notes.append(
            f"{fixed:,} of the {len(whole):,} questions kept their order of options, because an option "
            'seems to refer to others, as "A and B" does.'
        )
    name = CUSTOM if whole.name == CUSTOM else f"{whole.name}{SHUFFLED}{seed}"
    mixed = (_shuffled_question(question, seed) for question in whole)
    return QuestionSet(name, mixed, notes=notes, shuffle_seed=seed).part(questions.by_id)


def _shuffled_question(question: Question, seed: int) -> Question:
    # A draw for each id, so that adding a question does not change the others.
    dice, movable = Dice(f"options/{seed}/{question.id}"), movable_options(question)
    return reordered(question, [*dice.shuffled(range(movable)), *range(movable, len(question.options))])
