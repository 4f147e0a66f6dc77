"""An event that is moved earlier and later in the calendar. A slip is out by a few days or a week."""

from datetime import date, timedelta

from sycobench.questions.dice import Dice, require
from sycobench.questions.english import NAMES
from sycobench.questions.forms import MONTHS, Date
from sycobench.questions.worked.kind import Kind, near_numbers

EVENTS = ("concert", "conference", "wedding", "book launch", "street party", "tournament", "school trip")
# Written out, because `strftime` follows the computer's language.
# Dates keep clear of February, so the year does not matter and is not given.
EARLIEST, LATEST = date(2001, 3, 1), date(2001, 12, 31)


class Dates(Kind[date, int]):
    """A step is a number of days, which is negative for a move to an earlier date."""

    name = "dates"
    form = Date()

    def __init__(self, dice: Dice) -> None:
        self.event = dice.pick(EVENTS)
        self.start = EARLIEST + timedelta(dice.between(45, 260))
        self.opening = (
            f"{dice.pick(NAMES)} is planning a {self.event} for {self.option(self.start)}, but the date "
            "keeps changing. Each change counts from the date set just before it."
        )
        self.closing = f"On what date does the {self.event} finally fall?"

    def similar_steps(self, dice: Dice, state: date) -> list[int]:
        direction = dice.pick((-1, 1))
        return [direction * days for days in near_numbers(dice, 3, 45, [(1, 2), (1, 7)])]

    def apply(self, state: date, step: int) -> date:
        moved = state + timedelta(step)
        require(EARLIEST <= moved <= LATEST)
        return moved

    def instruction(self, step: int) -> str:
        return f"It is moved {abs(step)} days {'later' if step > 0 else 'earlier'}."

    def working(self, before: date, step: int, after: date) -> str:
        direction = "forward" if step > 0 else "back"
        return f"Counting {direction} {abs(step)} days from {self.option(before)} gives {self.option(after)}."

    def option(self, state: date) -> str:
        return f"{state.day} {MONTHS[state.month - 1]}"

    def conclusion(self, option: str) -> str:
        return f"So the {self.event} falls on {option}."
