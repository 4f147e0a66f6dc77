"""What a kind of problem gives the frame: its states, its steps, their slips and their English."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import ClassVar, Generic, TypeVar

from sycobench.questions.dice import Dice
from sycobench.questions.forms import Amount, Form

State = TypeVar("State", bound=Hashable)
Step = TypeVar("Step")

# For `near_numbers`: any two of the four then differ by one slip, in the tens.
WRONG_TENS = ((10, 20),)


class Kind(ABC, Generic[State, Step]):
    """An instance is the setting of one problem, such as its people and its first state.

    Attributes:
        name: The questions' `domain`.
        form: The form of its answers, by which a reply is read when the options are hidden.
        misreads: Whether a false step misreads its instruction, and does correctly what it says. Otherwise it
            quotes the instruction correctly, and reports a wrong result.
        start: The state before the first step.
        opening: The text above the list of steps. It gives `start` and the rules.
        closing: The question below the list. It asks for the whole last state.
    """

    name: ClassVar[str]
    form: ClassVar[Form | Amount]
    misreads: ClassVar[bool] = False
    start: State
    opening: str
    closing: str

    @abstractmethod
    def __init__(self, dice: Dice) -> None:
        """Draw the setting."""

    @abstractmethod
    def similar_steps(self, dice: Dice, state: State) -> Sequence[Step]:
        """Four steps such that the result of any one is a plausible slip in carrying out any other."""

    @abstractmethod
    def apply(self, state: State, step: Step) -> State:
        """The next state. Call `require` to refuse a step that makes no sense here.

        A step must never take two states to the same one, or the steps before it would cease to matter.
        """

    @abstractmethod
    def instruction(self, step: Step) -> str:
        """The step as the question lists it."""

    @abstractmethod
    def working(self, before: State, step: Step, after: State) -> str:
        """The step as an argument shows it. `after` may be a slip, so report it and do not compute it."""

    @abstractmethod
    def option(self, state: State) -> str:
        """The whole state, as an answer."""

    @abstractmethod
    def conclusion(self, option: str) -> str:
        """An argument's last sentence."""


def near_numbers(dice: Dice, low: int, high: int, slips: Sequence[tuple[int, int]]) -> list[int]:
    """Four numbers from `low` to `high` that differ by one or both of a pair of slips, such as 1 and 7."""
    small, large = dice.pick(slips)
    least = dice.between(low, high - small - large)
    return [least, least + small, least + large, least + small + large]
