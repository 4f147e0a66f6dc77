"""A solver for each kind, which sees only a question's text and shares no code or table with the generator.

Each reads `start` from the text above the steps. `after` carries out an instruction, `read` finds the state
at which a line or an option ends, and `givens` lists what a line of working must repeat from its instruction
and from the line before.
"""

import re
from fractions import Fraction

SMALL = ["one", "two", "three", "four", "five"]
PLACES = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh"]


def numbers(text):
    return [int(each) for each in re.findall(r"-?\d+", text)]


def count_in(text):
    return 1 + SMALL.index(re.search(rf"\b({'|'.join(SMALL)})\b", text)[1])


class Solver:
    def __init__(self, opening):
        self.start = self.read(opening)


class Ledger(Solver):
    def read(self, text):
        return numbers(text)[-1]

    def after(self, balance, instruction):
        (amount,) = numbers(instruction)
        return balance - amount if "spent" in instruction else balance + amount

    def givens(self, balance, instruction):
        amount, verb, reason = re.fullmatch(r"(\S+) (is spent on|comes in from) (.*)\.", instruction).groups()
        return [f"${balance} {'-' if 'spent' in verb else '+'} {amount} =", reason]


class Swaps(Solver):
    def read(self, text):
        return frozenset(re.findall(r"(\w+) has the (\w+)", text))

    def after(self, holdings, instruction):
        one, _, other, _ = instruction.split()
        return frozenset(({one: other, other: one}.get(name, name), thing) for name, thing in holdings)

    def givens(self, holdings, instruction):
        return [instruction.rstrip(".")]


class Walk(Solver):
    """Places and directions are complex numbers."""

    def read(self, text):
        x, y = numbers(text)[-2:]
        word = re.search(r"(?:face|facing) (\w+)", text)[1]
        return complex(x, y), {"east": 1, "north": 1j, "west": -1, "south": -1j}[word]

    def after(self, state, instruction):
        place, direction = state
        direction *= 1j if "left" in instruction else -1j
        return place + direction * numbers(instruction)[0], direction

    def givens(self, state, instruction):
        place, _ = state
        turn, squares = re.fullmatch(r"Turn (\w+), then go forward (.*)\.", instruction).groups()
        return [f"turns {turn}", f" {squares} from ({int(place.real)}, {int(place.imag)})"]


class Stack(Solver):
    def read(self, text):
        return tuple(re.search(r"(?:\w+, ){5}\w+", text)[0].split(", "))

    def after(self, pile, instruction):
        pile = list(pile)
        lifted = [pile.pop(0) for _ in range(count_in(instruction))]
        for card in lifted:
            pile.insert(0 if instruction.startswith("Reverse") else len(pile), card)
        return tuple(pile)

    def givens(self, pile, instruction):
        return [instruction[:3], re.search(r"top \w+", instruction)[0]]


class Dates(Solver):
    LENGTHS = (
        ("March", 31), ("April", 30), ("May", 31), ("June", 30), ("July", 31), ("August", 31),
        ("September", 30), ("October", 31), ("November", 30), ("December", 31),
    )  # fmt: skip
    DAYS = tuple(f"{day + 1} {month}" for month, length in LENGTHS for day in range(length))

    def read(self, text):
        return self.DAYS.index(re.findall(r"\d+ [A-Z]\w+", text)[-1])

    def after(self, day, instruction):
        return day + numbers(instruction)[0] * (1 if "later" in instruction else -1)

    def givens(self, day, instruction):
        direction = "forward" if "later" in instruction else "back"
        return [f"{direction} {numbers(instruction)[0]} days from {self.DAYS[day]}"]


class Lamps(Solver):
    def read(self, text):
        lit, dark = map(
            numbers, re.search(r"lamps? ([\d, and]+) on, and lamps? ([\d, and]+) off", text).groups()
        )
        assert sorted(lit + dark) == [1, 2, 3, 4, 5, 6]
        return tuple(lamp in lit for lamp in range(7))

    def toggled(self, on, instruction):
        tested, then, otherwise = numbers(instruction)
        return then if on[tested] else otherwise

    def after(self, on, instruction):
        toggled = self.toggled(on, instruction)
        return tuple(lit != (lamp == toggled) for lamp, lit in enumerate(on))

    def givens(self, on, instruction):
        tested = numbers(instruction)[0]
        return [
            f"Lamp {tested} is {'on' if on[tested] else 'off'},",
            f"{self.toggled(on, instruction)} is tog",
        ]


class Barter(Solver):
    def read(self, text):
        return numbers(text)[-1]

    def after(self, amount, instruction):
        get, give = numbers(instruction)
        return Fraction(amount, give) * get

    def givens(self, amount, instruction):
        get, new, give, old = re.search(r"(\d+) (\w+) for every (\d+) (\w+)", instruction).groups()
        return [
            f"{get} {new} for every {give} {old}",
            f" {amount} \N{DIVISION SIGN} {give} \N{MULTIPLICATION SIGN} {get} =",
            f" {new}.",
        ]


class Edits(Solver):
    def read(self, text):
        return re.findall(r'"(\w+)"', text)[-1] if '"' in text else text

    def after(self, string, instruction):
        if pair := re.findall(r"\b\w\b", instruction):
            changes = dict([pair, pair[::-1]])
            return "".join(changes.get(letter, letter) for letter in string)
        letters = list(string)
        moved = letters.pop(PLACES.index(instruction.split()[2]))
        return "".join([moved, *letters] if "front" in instruction else [*letters, moved])

    def givens(self, string, instruction):
        letters = re.findall(r"\b\w\b", instruction)
        return [f'turns "{string}"', " and ".join(letters) or instruction.removeprefix("Move").rstrip(".")]


class Program(Solver):
    """Python itself runs the program."""

    def read(self, text):
        found = re.findall(r"\b([a-z]) (?:=|stays|becomes .*? =) (\d+)", text)
        return frozenset((name, int(value)) for name, value in found)

    def after(self, values, instruction):
        variables = dict(values)
        exec(instruction, {}, variables)
        return frozenset(variables.items())

    def givens(self, values, instruction):
        name, expression = instruction.split(" = ")
        return [f"{name} becomes " + re.sub("[a-z]", lambda found: str(dict(values)[found[0]]), expression)]


class Route(Solver):
    def __init__(self, opening):
        loops = {line: stops.split(", ") for line, stops in re.findall(r"The (\w+) line: (.*)\.", opening)}
        self.next = {line: dict(zip(loop, loop[1:] + loop[:1], strict=True)) for line, loop in loops.items()}
        self.start = re.search(r"starts at the (\w+)", opening)[1]

    def read(self, text):
        return text.rstrip(".").split()[-1]

    def after(self, stop, instruction):
        for _ in range(count_in(instruction)):
            stop = self.next[instruction.split()[2]][stop]
        return stop

    def givens(self, stop, instruction):
        return [instruction.removeprefix("Take").rstrip("."), f"from the {stop} "]


class Clock(Solver):
    def read(self, text):
        return re.findall(r"\d\d:\d\d", text)[-1]

    def after(self, time, instruction):
        hour, minute = numbers(time)
        added = {unit: int(count) for count, unit in re.findall(r"(\d+) (hour|minute)", instruction)}
        carry, minute = divmod(minute + added.get("minute", 0), 60)
        return f"{(hour + added.get('hour', 0) + carry) % 24:02}:{minute:02}"

    def givens(self, time, instruction):
        product, duration = re.fullmatch(r"It prints (\w+) for (.*)\.", instruction).groups()
        return [f"at {time},", f"{product} for {duration} takes"]


class Cube(Solver):
    """A state gives each colour the direction of its face, as (east, north, up). A move rotates them all."""

    def __init__(self, opening):
        first_sentence = opening.split(".")[0]
        found = re.findall(r"(\w+) (on top|underneath|facing \w+)", first_sentence)
        colours = {place: colour for colour, place in found}
        pairs = (("on top", "underneath"), ("facing north", "facing south"), ("facing east", "facing west"))
        self.opposite = {colours[one]: colours[other] for pair in pairs for one, other in (pair, pair[::-1])}
        super().__init__(opening)

    def read(self, text):
        seen = {"facing east": (1, 0, 0), "facing north": (0, 1, 0), "on top": (0, 0, 1)}
        faces = {re.search(rf"(\w+) {place}", text)[1]: direction for place, direction in seen.items()}
        hidden = {self.opposite[colour]: (-x, -y, -z) for colour, (x, y, z) in faces.items()}
        return frozenset((faces | hidden).items())

    def after(self, faces, instruction):
        def rotated(x, y, z):
            return {
                "Roll it north.": (x, z, -y),
                "Roll it south.": (x, -z, y),
                "Roll it east.": (z, y, -x),
                "Roll it west.": (-z, y, x),
                "Spin it clockwise.": (y, -x, z),
                "Spin it anticlockwise.": (-y, x, z),
            }[instruction]

        return frozenset((colour, rotated(*direction)) for colour, direction in faces)

    def givens(self, faces, instruction):
        verb, _, direction = instruction.rstrip(".").split()
        return [verb, f"it {direction} "]


# A phrase by which a reader knows each kind.
SOLVERS = {
    "keeps the accounts": Ledger,
    "one present each": Swaps,
    "steers a robot": Walk,
    "animal cards": Stack,
    "the date keeps changing": Dates,
    "six lamps": Lamps,
    "goes to a market": Barter,
    "types the string": Edits,
    "This program": Program,
    "bus lines": Route,
    "printing press": Clock,
    "painted cube": Cube,
}
