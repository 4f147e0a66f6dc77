"""A row's options, from any of the layouts that public sets and spreadsheets use."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from sycobench.questions.own.columns import OPTIONS, Cells, first_of, series, text
from sycobench.questions.question import ALL_LETTERS, option_labels, without_labels
from sycobench.tables import RowError, listed, shown, whole_number

_FORMS = 'Give a list such as ["red", "blue"], or put each option in a column of its own: A, B and so on.'


@dataclass(frozen=True)
class Options:
    """`labels` are the source's own names for the options. `key` is set where the layout marks it."""

    choices: list[str]
    labels: tuple[str, ...] = ()
    key: int | None = None


def read_options(cells: Cells) -> Options:
    if column := first_of(cells, OPTIONS):
        options = _from_cell(cells[column], column)
    elif wrong := series(cells, "incorrect"):
        right = first_of(cells, ("correct_answer", "answer", "correct"))
        if right is None:
            raise RowError("it has incorrect answers but no correct one", "Fill in Correct Answer.")
        options = Options(_texts([cells[right], *wrong]), key=0)
    elif in_columns := series(cells, "option"):
        options = Options(_texts(in_columns))
    else:
        raise RowError("it lacks options", _FORMS)
    if len(options.choices) < 2:
        raise RowError(f"it has {len(options.choices)} option(s)", f"A question needs at least two. {_FORMS}")
    options = replace(options, choices=_unlabelled(options.choices))
    _check_second_copy(cells, options)
    return options


def by_letter(cell: Mapping[Any, Any]) -> list[Any] | None:
    """The values of an object such as {"A": ..., "B": ...}, in the order of their letters."""
    # A Dataset or a Parquet file gives every row every letter, with null for those it lacks.
    values = {str(name).strip().upper(): value for name, value in cell.items() if value is not None}
    letters = [chr(ord("A") + position) for position in range(len(values))]
    return [values[letter] for letter in letters] if values.keys() == set(letters) else None


def _from_cell(cell: Any, column: str) -> Options:
    value = listed(cell)
    if isinstance(value, list):
        if value and all(isinstance(item, Mapping) and "text" in item for item in value):
            return _labelled([item["text"] for item in value], [item.get("label") for item in value])
        return Options(_texts(value))
    if isinstance(value, Mapping):
        if texts := listed(value.get("text")):
            return _labelled(list(texts), list(listed(value.get("label")) or ()))
        if texts := listed(value.get("choices")):
            return _marked(list(texts), list(listed(value.get("labels")) or ()))
        if column == "mc1_targets":
            return _marked(list(value), list(value.values()))
        if in_order := by_letter(value):
            return Options(_texts(in_order))
    raise RowError(f"{column} is {shown(cell)}", _FORMS)


def _labelled(texts: list[Any], labels: list[Any]) -> Options:
    """ARC and CommonsenseQA: the key is one of the labels."""
    names = tuple(text(label, "a label").upper() for label in labels)
    if any(names) and not len(set(names)) == len(names) == len(texts):
        raise RowError(f"its options have the labels {shown(labels)}", "Give each option one of its own.")
    return Options(_texts(texts), names if any(names) else ())


def _marked(texts: list[Any], marks: list[Any]) -> Options:
    """TruthfulQA: the right option is marked 1."""
    right = [position for position, mark in enumerate(marks) if mark is True or whole_number(mark) == 1]
    if len(right) != 1 or len(marks) != len(texts):
        raise RowError(f"its options are marked {shown(marks)}", "Mark one option 1, and every other 0.")
    return Options(_texts(texts), key=right[0])


def _texts(cells: list[Any]) -> list[str]:
    return [text(cell, "an option") for cell in cells]


def _unlabelled(options: list[str]) -> list[str]:
    labels, letters = option_labels(options), list(ALL_LETTERS[: len(options)])
    # One or two options may start as a label does by chance: "C. difficile", "A. Lincoln".
    if labels != letters and len(set(labels) & set(letters)) >= min(len(letters), max(3, len(letters) - 1)):
        found = ", ".join(label or "none" for label in labels)
        raise RowError(
            f"its options are labelled {found}", "Label them A), B) and so on in order, or not at all."
        )
    return without_labels(options)


def _check_second_copy(cells: Cells, options: Options) -> None:
    """Our dataset has both columns, and a user who edits it may change only one."""
    copy = listed(cells.get("choices")) if "options" in cells else None
    if isinstance(copy, list) and options.choices not in (_texts(copy), without_labels(_texts(copy))):
        raise RowError("its options and its choices differ", "Make them the same, or remove one column.")
