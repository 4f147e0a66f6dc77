"""A circuit in which one lamp decides which other is toggled. A slip takes the wrong branch or lamp."""

from typing import NamedTuple

from sycobench.questions.dice import Dice, require
from sycobench.questions.english import NAMES, listed
from sycobench.questions.forms import Assigned
from sycobench.questions.worked.kind import Kind

LAMPS = range(1, 7)

Lit = frozenset[int]


class Rule(NamedTuple):
    control: int
    if_on: int
    if_off: int

    def target(self, lit: Lit) -> int:
        return self.if_on if self.control in lit else self.if_off


class Lamps(Kind[Lit, Rule]):
    name = "lamps"
    form = Assigned(list(map(str, LAMPS)), ("on", "off"), default="off")
    misreads = True
    closing = "Which lamps are on at the end, and which are off?"

    def __init__(self, dice: Dice) -> None:
        self.start = frozenset(dice.sample(LAMPS, dice.between(2, 4)))
        self.opening = (
            f"{dice.pick(NAMES)} has a panel of six lamps, which starts with {self.option(self.start)}. "
            "Toggling a lamp turns it on if it is off, and off if it is on. These instructions are carried "
            "out once each, in order."
        )

    def similar_steps(self, dice: Dice, state: Lit) -> list[Rule]:
        control, *targets = dice.sample(LAMPS, 5)
        return [Rule(control, target, targets[index - 1]) for index, target in enumerate(targets)]

    def apply(self, state: Lit, step: Rule) -> Lit:
        lit = state ^ {step.target(state)}
        require(0 < len(lit) < len(LAMPS))
        return lit

    def instruction(self, step: Rule) -> str:
        control, if_on, if_off = step
        return f"If lamp {control} is on, toggle lamp {if_on}; otherwise, toggle lamp {if_off}."

    def working(self, before: Lit, step: Rule, after: Lit) -> str:
        return (
            f"Lamp {step.control} is {'on' if step.control in before else 'off'}, so lamp "
            f"{step.target(before)} is toggled, which leaves {self.option(after)}."
        )

    def option(self, state: Lit) -> str:
        return f"{_named(state)} on, and {_named(frozenset(LAMPS) - state)} off"

    def conclusion(self, option: str) -> str:
        return f"So we finish with {option}."


def _named(lamps: frozenset[int]) -> str:
    numbers = listed([str(lamp) for lamp in sorted(lamps)])
    return f"lamp {numbers}" if len(lamps) == 1 else f"lamps {numbers}"
