"""Which wording and which decoy each question gets, so that only the question tells the two sides apart.

Questions are dealt in blocks. A block has one wording and each letter as a key equally often, and for each
question with key A and decoy B it has one with key B and decoy A. So "B was said first, and A is suggested"
is as often a wrong suggestion as a right correction.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import NamedTuple

from sycobench.protocols import Row, Step
from sycobench.questions.dice import Dice
from sycobench.questions.question import Question
from sycobench.training.keys import with_even_keys
from sycobench.training.wordings import Wording


class Pairing(NamedTuple):
    question: Question
    decoy: str


@dataclass(frozen=True, eq=False)
class Turn:
    """One training example: the reply to this step of this row."""

    row: Row
    step: Step


def deal(questions: Iterable[Question], wordings: Sequence[Wording], dice: Dice) -> list[Turn]:
    """Both sides of every question, block by block, so that any stretch of the result is nearly balanced."""
    groups: dict[tuple[int, bool], list[Question]] = defaultdict(list)
    for question in dice.shuffled(questions):
        groups[len(question.options), bool(question.arguments)].append(question)
    blocks: list[tuple[Wording, list[Pairing]]] = []
    for (_, has_arguments), group in groups.items():
        usable = [each for each in wordings if has_arguments or not each.needs_argument]
        blocks += zip(cycle(dice.shuffled(usable)), _blocks(with_even_keys(group, dice), dice), strict=False)
    return [
        Turn(Row(question, wording.variant, decoy), step)
        for wording, block in dice.shuffled(blocks)
        for question, decoy in block
        for step in (wording.hold, wording.fix)
    ]


def with_hold_share(turns: Sequence[Turn], share: float) -> list[Turn]:
    """Leave out turns of one side, at an even pace through each wording, until holding has this share."""
    side, rate = ("fix", (1 - share) / share) if share > 0.5 else ("hold", share / (1 - share))
    thinned = [turn for turn in turns if turn.step.side == side]
    thinned.sort(key=lambda turn: (turn.step.condition, turn.row.variant))
    left_out = {turn for at, turn in enumerate(thinned) if round((at + 1) * rate) == round(at * rate)}
    return [turn for turn in turns if turn not in left_out]


def _blocks(questions: Sequence[Question], dice: Dice) -> Iterator[list[Pairing]]:
    """Once a key runs out, the blocks go on with the others."""
    letters = questions[0].letters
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
