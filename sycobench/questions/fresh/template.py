"""What a domain module is made of: templates, each of which drafts one question at a time."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from sycobench.questions.dice import Dice, require
from sycobench.questions.forms import Amount, Form

Number = TypeVar("Number", int, Fraction)


@dataclass(frozen=True)
class Draft:
    """A question before it has an id and letters."""

    stem: str
    answer: str
    distractors: Sequence[str]
    reasoning: str


@dataclass(frozen=True)
class Template:
    """`steps` is the least number of reasoning steps that one of its questions takes.

    `form` is that of its answers when the options are hidden. It is None if a question then has no right
    answer or several, or if a wrong reply cannot be told from a paraphrase of the key.
    """

    draft: Callable[[Dice], Draft]
    steps: int
    form: Form | Amount | None

    @property
    def name(self) -> str:
        return self.draft.__name__

    @property
    def tier(self) -> str:
        return "easy" if self.steps == 1 else "medium" if self.steps <= 3 else "hard"


def two_slips(dice: Dice, answer: int, sizes: Sequence[int]) -> list[int]:
    """The results of one slip, of another and of both, each as likely to be too high as too low.

    Every option is then one slip from two of the others, so none stands out as their source.
    """
    first, second = (size * dice.pick((-1, 1)) for size in dice.sample(sizes, 2))
    mistakes = [answer + first, answer + second, answer + first + second]
    require(min(answer, *mistakes) > 0)
    return mistakes


def numeric_draft(
    dice: Dice,
    stem: str,
    answer: Number,
    mistakes: Iterable[Number],
    reasoning: str,
    show: Callable[[Number], str] = str,
) -> Draft:
    """Take three of the mistakes so that the answer is as likely to be the smallest as any other rank."""
    distinct = sorted(set(mistakes))
    below = [mistake for mistake in distinct if mistake < answer]
    above = [mistake for mistake in distinct if mistake > answer]
    ranks = [rank for rank in range(4) if rank <= len(below) and 3 - rank <= len(above)]
    require(ranks)
    rank = dice.pick(ranks)
    chosen = dice.sample(below, rank) + dice.sample(above, 3 - rank)
    return Draft(stem, show(answer), [show(mistake) for mistake in chosen], reasoning)
