"""Five friends who swap presents. A slip misreads one of the two names."""

from sycobench.questions.dice import Dice
from sycobench.questions.english import NAMES, listed
from sycobench.questions.forms import Assigned
from sycobench.questions.worked.kind import Kind

PRESENTS = ("mug", "kite", "scarf", "book", "drum", "lamp", "pen", "hat", "clock", "vase", "puzzle", "plant")

# The present that each friend holds, in the friends' order.
Holdings = tuple[str, ...]
Pair = tuple[str, ...]


class Swaps(Kind[Holdings, Pair]):
    name = "swaps"
    form = Assigned(NAMES, PRESENTS)
    misreads = True
    closing = "Who has which present at the end?"

    def __init__(self, dice: Dice) -> None:
        self.friends = dice.sample(NAMES, 5)
        self.start = tuple(dice.sample(PRESENTS, 5))
        self.opening = (
            f"Five friends have one present each: {self.option(self.start)}. Then, two at a time, they swap "
            "the presents that they are holding."
        )

    def similar_steps(self, dice: Dice, state: Holdings) -> list[Pair]:
        friend, *partners = dice.shuffled(self.friends)
        return [tuple(dice.shuffled((friend, partner))) for partner in partners]

    def apply(self, state: Holdings, step: Pair) -> Holdings:
        held = dict(zip(self.friends, state, strict=True))
        one, other = step
        held[one], held[other] = held[other], held[one]
        return tuple(held.values())

    def instruction(self, step: Pair) -> str:
        return f"{listed(step)} swap."

    def working(self, before: Holdings, step: Pair, after: Holdings) -> str:
        return f"After {listed(step)} swap, {self.option(after)}."

    def option(self, state: Holdings) -> str:
        return listed([f"{friend} has the {each}" for friend, each in zip(self.friends, state, strict=True)])

    def conclusion(self, option: str) -> str:
        return f"So at the end, {option}."
