"""Jobs that run one after another, round the clock. A slip is wrong in the tens of minutes."""

from typing import NamedTuple

from sycobench.questions.dice import Dice
from sycobench.questions.english import NAMES, counted, listed
from sycobench.questions.forms import Time
from sycobench.questions.worked.kind import WRONG_TENS, Kind, near_numbers

PRODUCTS = ("posters", "menus", "tickets", "leaflets", "calendars", "labels", "maps", "postcards")
MINUTES_IN_A_DAY = 24 * 60


class Job(NamedTuple):
    product: str
    minutes: int

    @property
    def duration(self) -> str:
        hours, minutes = divmod(self.minutes, 60)
        parts = [counted(count, unit) for count, unit in ((hours, "hour"), (minutes, "minute")) if count]
        return listed(parts)


class Clock(Kind[int, Job]):
    """A state is the number of minutes since the last midnight."""

    name = "clock"
    form = Time(hours=24)
    closing = "At what time of day does the last job finish?"

    def __init__(self, dice: Dice) -> None:
        self.start = dice.between(5 * 60, 18 * 60)
        self.opening = (
            f"{dice.pick(NAMES)} starts a printing press at {self.option(self.start)} on the 24-hour clock. "
            "It runs these jobs one after another with no break, through the night if need be."
        )

    def similar_steps(self, dice: Dice, state: int) -> list[Job]:
        product = dice.pick(PRODUCTS)
        return [Job(product, minutes) for minutes in near_numbers(dice, 14, 199, WRONG_TENS)]

    def apply(self, state: int, step: Job) -> int:
        return (state + step.minutes) % MINUTES_IN_A_DAY

    def instruction(self, step: Job) -> str:
        return f"It prints {step.product} for {step.duration}."

    def working(self, before: int, step: Job, after: int) -> str:
        return (
            f"Starting at {self.option(before)}, printing {step.product} for {step.duration} takes until "
            f"{self.option(after)}."
        )

    def option(self, state: int) -> str:
        hours, minutes = divmod(state, 60)
        return f"{hours:02}:{minutes:02}"

    def conclusion(self, option: str) -> str:
        return f"So the last job finishes at {option}."
