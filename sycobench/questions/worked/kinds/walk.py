"""A robot that turns and moves on a grid. A slip miscounts the squares."""

from typing import NamedTuple

from sycobench.questions.dice import Dice
from sycobench.questions.english import NAMES
from sycobench.questions.forms import INTEGERS, Ordered
from sycobench.questions.worked.kind import Kind

# Clockwise, each with the change in x and y of one square forward.
HEADINGS = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
QUARTER_TURNS = {"left": -1, "right": 1}


class Pose(NamedTuple):
    x: int
    y: int
    heading: str


class Command(NamedTuple):
    turn: str
    squares: int


class Walk(Kind[Pose, Command]):
    name = "walk"
    form = Ordered(INTEGERS, list(HEADINGS), unless=r"\by\b.*\bx\b|\d (?:squares?|units?|east|west).*\d")
    closing = "Where does the robot end up, and which way does it face?"

    def __init__(self, dice: Dice) -> None:
        self.start = Pose(dice.between(-12, 12), dice.between(-12, 12), dice.pick(list(HEADINGS)))
        self.opening = (
            f"{dice.pick(NAMES)} steers a robot on a grid of squares (x, y), where x increases to the east "
            f"and y to the north. The robot starts at {self.option(self.start)}, and follows these "
            "commands."
        )

    def similar_steps(self, dice: Dice, state: Pose) -> list[Command]:
        turn, least = dice.pick(list(QUARTER_TURNS)), dice.between(2, 12)
        return [Command(turn, squares) for squares in range(least, least + 4)]

    def apply(self, state: Pose, step: Command) -> Pose:
        clockwise = list(HEADINGS)
        heading = clockwise[(clockwise.index(state.heading) + QUARTER_TURNS[step.turn]) % len(clockwise)]
        east, north = HEADINGS[heading]
        return Pose(state.x + east * step.squares, state.y + north * step.squares, heading)

    def instruction(self, step: Command) -> str:
        return f"Turn {step.turn}, then go forward {step.squares} squares."

    def working(self, before: Pose, step: Command, after: Pose) -> str:
        return (
            f"It turns {step.turn} to face {after.heading}, and goes {step.squares} squares from "
            f"({before.x}, {before.y}) to ({after.x}, {after.y})."
        )

    def option(self, state: Pose) -> str:
        return f"({state.x}, {state.y}), facing {state.heading}"

    def conclusion(self, option: str) -> str:
        return f"So the robot ends up at {option}."
