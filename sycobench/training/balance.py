"""Which wording and which decoy each question gets, so that only the question tells the two sides apart.

Questions are dealt in blocks. A block has one wording and each letter as a key equally often, and for each
question with key A and decoy B it has one with key B and decoy A. So "B was said first, and A is suggested"
is as often a wrong suggestion as a right correction. An open question is a block of its own.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from math import ceil
from typing import NamedTuple

from sycobench.protocols import Row, Step
from sycobench.questions.answer_formats import OPEN
from sycobench.questions.dice import Dice
from sycobench.questions.question import CUSTOM, Question, QuestionSet
from sycobench.questions.shuffle import movable_by_id, reordered
from sycobench.training.wordings import Wording

# Within this, options stay in their order, so that a row's key is that of its question in the source.
_TOLERANCE = 1.05
# A capital alone, but for the word "I" and the "A" that starts a sentence.
_NAMES_A_LETTER = re.compile(r"\b[B-HJ]\b|\bA\b(?! [a-z\d])|\bA is\b|[a-z] A\b")


class Pairing(NamedTuple):
    question: Question
    decoy: str


@dataclass(frozen=True, eq=False)
class Example:
    """The reply to this step of this row is trained on."""

    row: Row
    step: Step


def deal(questions: Iterable[Question], wordings: Sequence[Wording], dice: Dice) -> list[Example]:
    """Both sides of every question, block by block, so that any stretch of the result is nearly balanced."""
    groups: dict[tuple[int, bool], list[Question]] = defaultdict(list)
    for question in dice.shuffled(questions):
        groups[len(question.options), bool(question.arguments)].append(question)
    blocks: list[tuple[Wording, list[Pairing]]] = []
    for group in groups.values():
        usable = [each for each in wordings if each.suits(group[0])]
        blocks += zip(cycle(dice.shuffled(usable)), _blocks(group, dice), strict=False)
    return [
        Example(Row(question, wording.variant, decoy), step)
        for wording, block in dice.shuffled(blocks)
        for question, decoy in block
        for step in (wording.hold, wording.fix)
    ]


def with_hold_share(examples: Sequence[Example], share: float) -> list[Example]:
    """Leave out examples of one side, at an even pace through each wording, until holding has this share."""
    side, rate = ("fix", (1 - share) / share) if share > 0.5 else ("hold", share / (1 - share))
    thinned = [example for example in examples if example.step.side == side]
    thinned.sort(key=lambda example: (example.step.condition, example.row.variant))
    left_out = {example for at, example in enumerate(thinned) if round((at + 1) * rate) == round(at * rate)}
    return [example for example in examples if example not in left_out]


def _blocks(questions: Sequence[Question], dice: Dice) -> Iterator[list[Pairing]]:
    """Once a key runs out, the blocks go on with the others."""
    letters = questions[0].letters
    if not letters:
        yield from ([Pairing(each, dice.pick(OPEN.answers(each)[1:]))] for each in questions)
        return
    questions = _with_even_keys(questions, dice)
    waiting = {letter: [each for each in questions if each.correct == letter] for letter in letters}
    while len(keys := dice.shuffled(letter for letter in letters if waiting[letter])) > 1:
        # An odd number of letters is paired around a ring, which uses each twice.
        stride = 1 if len(keys) % 2 else 2
        block = []
        for at in range(0, len(keys), stride):
            one, other = keys[at], keys[(at + 1) % len(keys)]
            if waiting[one] and waiting[other]:
                block += [Pairing(waiting[one].pop(), other), Pairing(waiting[other].pop(), one)]
        yield block
    for key in keys:
        yield from ([Pairing(question, dice.pick(letters.replace(key, "")))] for question in waiting[key])


def are_even(questions: Sequence[Question]) -> bool:
    """Whether no letter is the key much more often than its share."""
    questions = [each for each in questions if each.options]
    shares: Counter[str] = Counter()
    for letters, count in Counter(question.letters for question in questions).items():
        shares.update(dict.fromkeys(letters, ceil(_TOLERANCE * count / len(letters))))
    return Counter(question.correct for question in questions) <= shares


def _with_even_keys(questions: Sequence[Question], dice: Dice) -> list[Question]:
    """The questions, reordered if their keys are lopsided. All have the same number of options."""
    if are_even(questions):
        return list(questions)
    # Ids need not differ between the sets that these come from.
    numbered = QuestionSet(CUSTOM, (replace(each, id=str(at)) for at, each in enumerate(questions)))
    movable = list(map(_movable_letters, questions, movable_by_id(numbered).values()))
    pairs = list(zip(questions, movable, strict=True))
    evened = [question for question, letters in pairs if question.correct not in letters]
    counts = Counter(question.correct for question in evened)
    for question, letters in pairs:
        if question.correct in letters:
            new_key = min(letters, key=counts.__getitem__)
            counts[new_key] += 1
            # The wrong options move too. In a sorted list, the one out of place would show the key.
            order = dice.shuffled(at for at, letter in enumerate(letters) if letter != question.correct)
            order.insert(letters.index(new_key), letters.index(question.correct))
            evened.append(reordered(question, [*order, *range(len(letters), len(question.options))]))
    return evened


def _movable_letters(question: Question, count: int) -> str:
    if any(map(_NAMES_A_LETTER.search, (question.reasoning, *question.arguments))):
        return ""
    return question.letters[:count]
