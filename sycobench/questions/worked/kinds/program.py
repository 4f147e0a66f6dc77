"""A program with two variables, modulo 100. A slip is a wrong carry into the tens."""

from typing import NamedTuple

from sycobench.questions.dice import Dice
from sycobench.questions.english import listed
from sycobench.questions.forms import INTEGERS, Assigned
from sycobench.questions.worked.kind import WRONG_TENS, Kind, near_numbers

VARIABLES = (("x", "y"), ("m", "n"), ("p", "q"), ("u", "v"), ("s", "t"))
# Each pair multiplies the variable that is assigned, and the other one. The first of a pair shares no factor
# with 100, so that the old value always matters.
FACTORS = ((1, 1), (1, 1), (1, 2), (3, 1), (3, 0), (7, 0))

Values = tuple[int, ...]


class Assignment(NamedTuple):
    target: int
    factors: tuple[int, int]
    constant: int

    def expression(self, own: object, other: object) -> str:
        terms = [
            f"{operand}" if factor == 1 else f"{factor} * {operand}"
            for factor, operand in zip(self.factors, (own, other), strict=True)
            if factor
        ]
        return f"({' + '.join(terms)} + {self.constant}) % 100"


class Program(Kind[Values, Assignment]):
    name = "program"
    form = Assigned([name for pair in VARIABLES for name in pair], INTEGERS)

    def __init__(self, dice: Dice) -> None:
        self.variables = dice.pick(VARIABLES)
        self.start = (dice.between(2, 99), dice.between(2, 99))
        self.opening = (
            f"This program starts with {self.option(self.start)}, and runs each line once, in order. The "
            "operator % gives the remainder after division."
        )
        self.closing = f"What are {listed(self.variables)} at the end?"

    def similar_steps(self, dice: Dice, state: Values) -> list[Assignment]:
        target, factors = dice.between(0, 1), dice.pick(FACTORS)
        return [Assignment(target, factors, each) for each in near_numbers(dice, 2, 59, WRONG_TENS)]

    def apply(self, state: Values, step: Assignment) -> Values:
        own_factor, other_factor = step.factors
        values = list(state)
        total = own_factor * state[step.target] + other_factor * state[1 - step.target] + step.constant
        values[step.target] = total % 100
        return tuple(values)

    def instruction(self, step: Assignment) -> str:
        own, other = self.variables[step.target], self.variables[1 - step.target]
        return f"{own} = {step.expression(own, other)}"

    def working(self, before: Values, step: Assignment, after: Values) -> str:
        own, other = step.target, 1 - step.target
        return (
            f"Now {self.variables[own]} becomes {step.expression(before[own], before[other])} = "
            f"{after[own]}, and {self.variables[other]} stays {after[other]}."
        )

    def option(self, state: Values) -> str:
        return listed([f"{name} = {value}" for name, value in zip(self.variables, state, strict=True)])

    def conclusion(self, option: str) -> str:
        return f"So the program ends with {option}."
