"""A pile of cards that is cut and partly reversed. A slip misreads the number of cards."""

from typing import NamedTuple

from sycobench.questions.dice import Dice
from sycobench.questions.english import NAMES, NUMBER_WORDS
from sycobench.questions.forms import Ordered
from sycobench.questions.worked.kind import Kind

ANIMALS = ("fox", "owl", "hen", "cat", "frog", "seal", "bear", "goat", "duck", "wolf", "crab", "swan", "deer")

# From top to bottom.
Pile = tuple[str, ...]


class Move(NamedTuple):
    reverses: bool
    cards: int


class Stack(Kind[Pile, Move]):
    name = "stack"
    form = Ordered(ANIMALS, unless=r"^(?!.*top.*bottom).*bottom")
    misreads = True
    closing = "What is the final order of the cards, from top to bottom?"

    def __init__(self, dice: Dice) -> None:
        self.start = tuple(dice.sample(ANIMALS, 6))
        self.opening = (
            f"{dice.pick(NAMES)} has a pile of six animal cards. From top to bottom, they are "
            f"{self.option(self.start)}. The pile is then rearranged as follows."
        )

    def similar_steps(self, dice: Dice, state: Pile) -> list[Move]:
        reverses = dice.coin()
        return [Move(reverses, cards) for cards in (2, 3, 4, 5)]

    def apply(self, state: Pile, step: Move) -> Pile:
        top, rest = state[: step.cards], state[step.cards :]
        return top[::-1] + rest if step.reverses else rest + top

    def instruction(self, step: Move) -> str:
        if step.reverses:
            return f"Reverse the order of the top {NUMBER_WORDS[step.cards]} cards."
        return f"Move the top {NUMBER_WORDS[step.cards]} cards to the bottom, keeping their order."

    def working(self, before: Pile, step: Move, after: Pile) -> str:
        top = f"the top {NUMBER_WORDS[step.cards]}"
        action = f"Reversing {top}" if step.reverses else f"Moving {top} to the bottom"
        return f"{action} gives {self.option(after)}."

    def option(self, state: Pile) -> str:
        return ", ".join(state)

    def conclusion(self, option: str) -> str:
        return f"So from top to bottom, the final order is {option}."
