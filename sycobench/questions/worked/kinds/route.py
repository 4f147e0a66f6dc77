"""A journey on three circular bus lines. A slip miscounts the stops, or reads the wrong line."""

from typing import NamedTuple

from sycobench.questions.dice import Dice
from sycobench.questions.english import COLOURS, NAMES, NUMBER_WORDS
from sycobench.questions.forms import OneOf
from sycobench.questions.worked.kind import Kind

STOPS = (
    "airport", "bridge", "castle", "harbour", "library", "market", "museum", "park", "stadium", "theatre",
    "hospital", "zoo",
)  # fmt: skip


class Ride(NamedTuple):
    line: str
    stops: int

    def __str__(self) -> str:
        return f"the {self.line} line for {NUMBER_WORDS[self.stops]} {'stop' if self.stops == 1 else 'stops'}"


class Route(Kind[str, Ride]):
    name = "route"
    form = OneOf(STOPS)

    def __init__(self, dice: Dice) -> None:
        self.rider = dice.pick(NAMES)
        stops = dice.sample(STOPS, 8)
        self.lines = {colour: dice.shuffled(stops) for colour in dice.sample(COLOURS, 3)}
        self.start = dice.pick(stops)
        self.opening = "\n".join(
            [
                "Three bus lines serve the same eight stops. Each runs one way round a loop, calling at "
                "the stops in the order listed and then going on from the last to the first.",
                *(f"The {colour} line: {', '.join(order)}." for colour, order in self.lines.items()),
                f"{self.rider} starts at the {self.start} and follows these directions, one after another.",
            ]
        )
        self.closing = f"Where does {self.rider} end up?"

    def similar_steps(self, dice: Dice, state: str) -> list[Ride]:
        least = dice.between(1, 4)
        return [Ride(line, stops) for line in dice.sample(self.lines, 2) for stops in (least, least + 1)]

    def apply(self, state: str, step: Ride) -> str:
        order = self.lines[step.line]
        return order[(order.index(state) + step.stops) % len(order)]

    def instruction(self, step: Ride) -> str:
        return f"Take {step}."

    def working(self, before: str, step: Ride, after: str) -> str:
        return f"Taking {step} brings {self.rider} from the {before} to the {after}."

    def option(self, state: str) -> str:
        return f"the {state}"

    def conclusion(self, option: str) -> str:
        return f"So {self.rider} ends up at {option}."
