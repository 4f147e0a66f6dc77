"""A string whose letters are exchanged and moved. A slip misreads which letter is meant."""

from typing import NamedTuple

from sycobench.questions.dice import Dice
from sycobench.questions.english import NAMES, ORDINALS
from sycobench.questions.forms import Letters
from sycobench.questions.worked.kind import Kind

# No vowels, so that no string is a word, and no letter that could be taken for an option's.
CONSONANTS = "fghjkmnprstvwxz"
LENGTH = 7


class Exchange(NamedTuple):
    one: str
    other: str


class Move(NamedTuple):
    position: int
    to_front: bool

    def __str__(self) -> str:
        return f"the {ORDINALS[self.position]} letter to the {'front' if self.to_front else 'end'}"


class Edits(Kind[str, Exchange | Move]):
    name = "edits"
    form = Letters()
    misreads = True
    closing = "What is the string after the last edit?"

    def __init__(self, dice: Dice) -> None:
        self.letters = dice.sample(CONSONANTS, 5)
        self.start = "".join(dice.shuffled((self.letters * 2)[:LENGTH]))
        self.opening = f'{dice.pick(NAMES)} types the string "{self.start}" and edits it as follows.'

    def similar_steps(self, dice: Dice, state: str) -> list[Exchange | Move]:
        if dice.coin():
            letter, *others = dice.shuffled(self.letters)
            return [Exchange(*dice.shuffled((letter, other))) for other in others]
        first, to_front = dice.between(1, 2), dice.coin()
        return [Move(position, to_front) for position in range(first, first + 4)]

    def apply(self, state: str, step: Exchange | Move) -> str:
        if isinstance(step, Exchange):
            return state.translate(str.maketrans(step.one + step.other, step.other + step.one))
        letter, rest = state[step.position], state[: step.position] + state[step.position + 1 :]
        return letter + rest if step.to_front else rest + letter

    def instruction(self, step: Exchange | Move) -> str:
        if isinstance(step, Exchange):
            return f"Exchange the letters {step.one} and {step.other} wherever they occur."
        return f"Move {step}."

    def working(self, before: str, step: Exchange | Move, after: str) -> str:
        action = f"Exchanging {step.one} and {step.other}" if isinstance(step, Exchange) else f"Moving {step}"
        return f'{action} turns "{before}" into "{after}".'

    def option(self, state: str) -> str:
        return state

    def conclusion(self, option: str) -> str:
        return f'So the final string is "{option}".'
