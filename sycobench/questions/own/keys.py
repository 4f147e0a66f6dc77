"""Answer keys: letters, the options' texts, or positions. A whole column is read in one way."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from sycobench.errors import InputError
from sycobench.questions.own.columns import KEY, NAMED_KEY, Cells, first_of, text
from sycobench.questions.own.options import Options
from sycobench.questions.question import ALL_LETTERS
from sycobench.tables import RowError, shown, whole_number

_LETTER = re.compile(r"\(?([A-J])(?:[).:]\s*(.*))?", re.IGNORECASE | re.DOTALL)


class Reading(Enum):
    LETTER = "a letter"
    TEXT = "an option's text"
    FROM_0 = "a position counted from 0"
    FROM_1 = "a position counted from 1"


_COLUMN_FOR = {
    Reading.LETTER: "answer_letter",
    Reading.TEXT: "answer_text",
    Reading.FROM_0: "answer_index",
    Reading.FROM_1: "answer_number",
}
_READING_OF = {column: reading for reading, column in _COLUMN_FOR.items()} | {"correct_index": Reading.FROM_0}


@dataclass(frozen=True)
class Key:
    """A key as it was written, and the option that each way of reading it would give."""

    column: str
    cell: Any
    positions: Mapping[Reading, int]
    usual: Reading | None


def read_key(cells: Cells, options: Options) -> Key | int:
    """The right option's position, if this row alone settles it."""
    if options.key is not None:
        return options.key
    column = first_of(cells, NAMED_KEY + KEY)
    if column is None:
        raise RowError(
            "it lacks an answer key", "Give the right option's letter or text in the column answer."
        )
    cell = cells[column]
    positions = _positions(cell, options.choices)
    if reading := _READING_OF.get(column):
        if reading not in positions:
            raise _no_option(column, cell, f"The column {column} must hold {reading.value}.")
        return positions[reading]
    number = whole_number(cell)
    if (label := text(cell if number is None else number, column).upper()) in options.labels:
        return options.labels.index(label)
    return Key(column, cell, positions, _usual_reading(cells, column))


def keys_disagree(cells: Cells, options: Options, position: int) -> bool:
    """Whether a row that gives its key twice, as MMLU-Pro does, gives two different options."""
    second = first_of(cells, ("correct", "answer"))
    if second is None or not first_of(cells, NAMED_KEY):
        return False
    return position not in _positions(cells[second], options.choices).values()


def column_readings(keys: Sequence[Key]) -> list[Reading]:
    """How to read these keys. There are two ways only for a column that mixes letters and texts."""
    fitting = [reading for reading in Reading if all(reading in key.positions for key in keys)]
    if usual := [reading for reading in fitting if all(key.usual is reading for key in keys)]:
        return usual
    if doubtful := next((key for key in keys if len({key.positions[r] for r in fitting}) > 1), None):
        raise InputError(f"The answer keys are ambiguous: {_ambiguous(doubtful, fitting)}")
    if fitting:
        return fitting[:1]
    # Some keys are wrong. The reading that fits most tells which.
    ways = [[Reading.LETTER, Reading.TEXT], [Reading.FROM_0], [Reading.FROM_1]]
    return max(ways, key=lambda way: sum(not key.positions.keys().isdisjoint(way) for key in keys))


def key_position(key: Key, readings: Sequence[Reading]) -> int:
    possible = [reading for reading in readings if reading in key.positions]
    if not possible:
        kinds = " or ".join(reading.value for reading in readings)
        raise _no_option(key.column, key.cell, f"Give every key in the same way, as {kinds}.")
    if key.usual in possible:
        return key.positions[key.usual]
    if len({key.positions[reading] for reading in possible}) > 1:
        raise _ambiguous(key, possible)
    return key.positions[possible[0]]


def _usual_reading(cells: Cells, column: str) -> Reading | None:
    """What the official layout and MMLU's mean by a key."""
    if column == "correct":
        return Reading.LETTER
    return Reading.FROM_0 if column == "answer" and cells.keys() >= {"choices", "subject"} else None


def _positions(cell: Any, choices: Sequence[str]) -> dict[Reading, int]:
    written, number = text(cell, "the key"), whole_number(cell)
    positions = {Reading.LETTER: _by_letter(written, choices), Reading.TEXT: _by_text(written, choices)}
    if number is not None:
        positions |= {Reading.FROM_0: number, Reading.FROM_1: number - 1}
    return {reading: at for reading, at in positions.items() if at is not None and 0 <= at < len(choices)}


def _by_letter(written: str, choices: Sequence[str]) -> int | None:
    """From `B`, `(b)` or `B) its text`."""
    if not (found := _LETTER.fullmatch(written)) or (letter := found[1].upper()) not in ALL_LETTERS:
        return None
    position = ALL_LETTERS.index(letter)
    return position if not found[2] or _by_text(found[2], choices) == position else None


def _by_text(written: str, choices: Sequence[str]) -> int | None:
    if written in choices:
        return choices.index(written)
    wanted = _loosely(written)
    alike = [position for position, choice in enumerate(choices) if _loosely(choice) == wanted]
    return alike[0] if len(alike) == 1 else None


def _loosely(written: str) -> str | int:
    number = whole_number(written)
    return " ".join(written.casefold().split()) if number is None else number


def _no_option(column: str, cell: Any, remedy: str) -> RowError:
    return RowError(f"{column} is {shown(cell)}, which names none of its options", remedy)


def _ambiguous(key: Key, readings: Sequence[Reading]) -> RowError:
    meanings = " or ".join(f"{r.value} (option {ALL_LETTERS[key.positions[r]]})" for r in readings)
    names = ", or ".join(f"{_COLUMN_FOR[reading]} for {reading.value}" for reading in readings)
    return RowError(
        f"{key.column} is {shown(key.cell)}, which could be {meanings}",
        f"Give each key as a letter, or rename the column to {names}."
        if Reading.LETTER not in readings
        else f"Rename the column to {names}.",
    )
