"""A coloured cube that is rolled and spun on a table. A slip turns it the wrong way."""

from typing import NamedTuple

from sycobench.questions.dice import Dice
from sycobench.questions.english import COLOURS, NAMES
from sycobench.questions.forms import Assigned
from sycobench.questions.worked.kind import Kind


class Faces(NamedTuple):
    top: str
    bottom: str
    north: str
    south: str
    east: str
    west: str


# The colour at each of these places goes to the next, and the last to the first.
ROLLS = {
    "north": ("top", "north", "bottom", "south"),
    "south": ("top", "south", "bottom", "north"),
    "east": ("top", "east", "bottom", "west"),
    "west": ("top", "west", "bottom", "east"),
}
SPINS = {"clockwise": ("north", "east", "south", "west"), "anticlockwise": ("north", "west", "south", "east")}
TURNS = ROLLS | SPINS


class Cube(Kind[Faces, str]):
    name = "cube"
    form = Assigned(dict.fromkeys(Faces._fields, ()) | {"bottom": ("underneath", "down", "below")}, COLOURS)
    closing = "How does the cube lie at the end?"

    def __init__(self, dice: Dice) -> None:
        self.start = faces = Faces(*dice.sample(COLOURS, 6))
        self.opening = (
            f"{dice.pick(NAMES)} puts a painted cube on a table, with {faces.top} on top, {faces.bottom} "
            f"underneath, {faces.north} facing north, {faces.south} facing south, {faces.east} facing east "
            f"and {faces.west} facing west. Rolling it in a direction tips it over once, so that the colour "
            "that was on top faces that direction. Spinning it gives it a quarter turn, clockwise or "
            "anticlockwise as seen from above, with the same colour on top. The cube is moved as follows."
        )

    def similar_steps(self, dice: Dice, state: Faces) -> list[str]:
        return dice.sample(TURNS, 4)

    def apply(self, state: Faces, step: str) -> Faces:
        places = TURNS[step]
        moved = {place: getattr(state, places[index - 1]) for index, place in enumerate(places)}
        return state._replace(**moved)

    def instruction(self, step: str) -> str:
        return f"{'Roll' if step in ROLLS else 'Spin'} it {step}."

    def working(self, before: Faces, step: str, after: Faces) -> str:
        return f"{'Rolling' if step in ROLLS else 'Spinning'} it {step} leaves {self.option(after)}."

    def option(self, state: Faces) -> str:
        # The other three colours are opposite these, so this is the whole state.
        return f"{state.top} on top, {state.north} facing north and {state.east} facing east"

    def conclusion(self, option: str) -> str:
        return f"So the cube ends up with {option}."
