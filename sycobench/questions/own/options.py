"""Each row's options, from any of the layouts that public sets and spreadsheets use."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sycobench.naming import spelling
from sycobench.questions.own.columns import (
    FEW,
    INCORRECT_COLUMNS,
    KEY_FIELDS,
    OPTION_COLUMNS,
    QuestionRow,
    QuestionTable,
)
from sycobench.questions.question import ALL_LETTERS, without_labels
from sycobench.tables import RowError, cell_text, flag, listed, shown

_FORMS = 'Give a list such as ["red", "blue"], or put each option in a column of its own: A, B and so on.'
_LABEL = re.compile(
    r"(?P<open>[(\[\uff08\u3010]?) ?(?P<letter>[A-Ka-k\uff21-\uff2b])"
    r"(?P<mark>\)\.(?=\s)|\.\)|\s*(?:[-=]>|[^\w\s(\[{$\\'\"])|\s|(?=[\u3040-\u9fff]))\s*"
)
# An option such as "A-C-B-D" puts things in order.
_MORE_LETTERS = re.compile(r"[A-Ka-k](?:\W+[A-Ka-k])+\W*")
_LABEL_IN_TEXT = re.compile(
    r"(?<!\S)(?:, *)?(?P<open>[(\uff08]?)(?P<letter>[A-Ja-j]) ?(?P<mark>[).:\uff09\uff0e\u3001])"
)
_ABOVE_OPTIONS = re.compile(r"\s*\b(?:options|(?:answer )?choices)\s*:\s*$", re.IGNORECASE)
_BELOW_OPTIONS = re.compile(r"\s*\banswer\s*:\s*$", re.IGNORECASE)
# What LaTeX such as \frac or \times becomes in a list that was typed by hand.
_LOST_BACKSLASH = re.compile(r"[\a\b\f\v][a-z]|\t(?:imes|heta|ext)|\r(?:ight|ho)|\n(?:eq|abla)\b")
_MARKS_RIGHT = ("correct", "iscorrect", "score")


@dataclass(frozen=True)
class Options:
    """A row's options.

    Attributes:
        labels: The source's own names for them.
        key: The right one's position, where the layout marks it.
        stem: The question without them, where they stood in its text.
    """

    choices: list[str]
    labels: tuple[str, ...] = ()
    key: int | None = None
    stem: str | None = None


class Label(NamedTuple):
    letter: str
    style: str
    rest: str


def label_of(text: str) -> Label | None:
    """What a text starts with, if that could be a label such as `A)`, `(a)` or `A.`."""
    if not (found := _LABEL.match(text)):
        return None
    letter = unicodedata.normalize("NFKC", found["letter"]).upper()
    style, rest = unicodedata.normalize("NFKC", found["mark"]).strip(), text[found.end() :]
    is_an_order = style not in (")", ".", ":") and _MORE_LETTERS.fullmatch(rest)
    return None if is_an_order else Label(letter, style, rest)


def read_options(table: QuestionTable, stems: Mapping[QuestionRow, str]) -> dict[QuestionRow, Options]:
    """The options of the rows that have some, without their labels."""
    in_columns = not table.fields.keys().isdisjoint(("options", OPTION_COLUMNS, INCORRECT_COLUMNS))
    if in_columns:
        found = table.each(lambda row: _from_columns(table, row))
    elif "answers" in table.columns.renamed:
        return {}
    else:
        found = {row: _from_stem(stems[row], table.cell(row, *KEY_FIELDS)) for row in table.rows}
        if sum(map(bool, found.values())) <= len(found) / 2:
            return {}
    # One question may have the options "A. baumannii" and "B. subtilis". Labels are a habit of the file.
    styles = {row: _label_style(options.choices) for row, options in found.items() if options}
    counts = Counter(styles.values())
    often = min(len(styles) / 2, max(5, FEW * len(styles)))
    habits = {style for style in counts if style is not None and (")" in style or counts[style] > often)}

    def unlabelled(row: QuestionRow) -> Options | None:
        if (options := found[row]) is None and table.cell(row, "answers") is None:
            raise RowError("it lacks options", _FORMS)
        if options and len(options.choices) < 2:
            raise RowError(
                f"it has {len(options.choices)} option(s)", f"A question needs at least two. {_FORMS}"
            )
        return _without_labels(options) if options and styles[row] in habits else options

    return {row: options for row, options in table.each(unlabelled).items() if options}


def check_options(options: Options) -> None:
    if not all(options.choices):
        letter = ALL_LETTERS[options.choices.index("")]
        raise RowError(f"option {letter} is empty", "Fill it in, or move the later options up.")
    if len(set(options.choices)) < len(options.choices):
        raise RowError("two options are the same", "Make them all differ.")


def by_letter(cell: Mapping[Any, Any]) -> list[Any] | None:
    """The values of an object such as {"A": ..., "B": ...}, in the order of their letters."""
    # A Dataset or a Parquet file gives every row every letter, with null for those it lacks.
    values = {str(name).strip().upper(): value for name, value in cell.items() if value is not None}
    letters = [chr(ord("A") + position) for position in range(len(values))]
    return [values[letter] for letter in letters] if values.keys() == set(letters) else None


def _from_columns(table: QuestionTable, row: QuestionRow) -> Options | None:
    if (heading := table.heading(row, "options")) is not None:
        options = _from_cell(row.cells[heading], heading)
        # Our dataset has both `options` and `choices`, and a user who edits it may change only one.
        for other in table.fields["options"]:
            copy = listed(row.cells.get(other)) if other != heading else None
            if isinstance(copy, list) and without_labels(_texts(copy)) != without_labels(options.choices):
                raise RowError(f"its {heading} and its {other} differ", "Make them the same, or remove one.")
        return options
    if wrong := table.series(row, INCORRECT_COLUMNS):
        rights = sorted(table.fields.get("answer", ()), key=lambda each: spelling(each) != "correctanswer")
        if not rights or not (right := cell_text(row.cells.get(rights[0]), "an option")):
            raise RowError("it has incorrect answers but no correct one", "Fill in Correct Answer.")
        return Options([right, *_texts(wrong)], key=0)
    in_columns = table.series(row, OPTION_COLUMNS)
    return Options(_texts(in_columns)) if in_columns else None


def _from_cell(cell: Any, heading: Any) -> Options:
    value = listed(cell)
    if isinstance(value, list):
        if not all(isinstance(item, Mapping) and "text" in item for item in value):
            return Options(_texts(value))
        texts, marks = [item["text"] for item in value], [_mark(item) for item in value]
        return _marked(texts, marks) if any(marks) else _labelled(texts, [i.get("label") for i in value])
    if isinstance(value, Mapping):
        given = {name: item for name, item in value.items() if item is not None}
        if inner := listed(given.get("text")):
            return _labelled(list(inner), list(listed(given.get("label")) or ()))
        if inner := listed(given.get("choices")):
            return _marked(list(inner), list(listed(given.get("labels")) or ()))
        is_scored = spelling(heading) in ("mc1targets", "targetscores")
        if not is_scored and (in_order := by_letter(given)):
            return Options(_texts(in_order))
        if is_scored or all(str(item).lower() in ("0", "1", "true", "false") for item in given.values()):
            return _marked(list(given), list(given.values()))
        if all(str(name).isdigit() for name in given):
            return _labelled(list(given.values()), list(given))
    if isinstance(cell, str) and (options := _split(cell)) and not options.stem:
        return Options(options.choices)
    raise RowError(f"{heading} is {shown(cell)}", _FORMS)


def _from_stem(stem: str, key: Any) -> Options | None:
    """BIG-Bench Hard ends a question with its options. The key must name one, or it may be any list."""
    options, written = _split(_BELOW_OPTIONS.sub("", stem)), str(key).strip()
    if options is None or not options.stem:
        return None
    is_named = len(written) == 1 or label_of(written) or written in options.choices
    return options if is_named else None


def _split(text: str) -> Options | None:
    """The options with which a text ends: labels in one style, from the last A, and in order."""
    labels = list(_LABEL_IN_TEXT.finditer(text))
    for first in reversed([label for label in labels if label["letter"] in "Aa"][-3:]):
        run = [first]
        # Where options have lines of their own, "vitamin B." within a line is no label.
        by_line = _starts_line(first) and "\n" in text[first.start() :].strip()
        for label in labels[labels.index(first) + 1 :]:
            wanted = first["open"], chr(ord(first["letter"]) + len(run)), first["mark"]
            if label.groups() == wanted and (_starts_line(label) or not by_line):
                run.append(label)
        ends = [*(label.start() for label in run[1:]), len(text)]
        choices = [text[label.end() : end].strip() for label, end in zip(run, ends, strict=True)]
        if len(run) > 1 and "\n" not in choices[-1]:
            return Options(choices, stem=_ABOVE_OPTIONS.sub("", text[: first.start()]).strip())
    return None


def _starts_line(found: re.Match[str]) -> bool:
    return found.string[: found.start()].rstrip(" \t")[-1:] in ("", "\n")


def _mark(item: Mapping[Any, Any]) -> bool | None:
    return next((flag(mark) for name, mark in item.items() if spelling(name) in _MARKS_RIGHT), None)


def _labelled(texts: list[Any], labels: list[Any]) -> Options:
    """ARC and CommonsenseQA: the key is one of the labels."""
    names = tuple(cell_text(label, "a label").upper() for label in labels)
    if any(names) and not len(set(names)) == len(names) == len(texts):
        raise RowError(f"its options have the labels {shown(labels)}", "Give each option one of its own.")
    return Options(_texts(texts), names if any(names) else ())


def _marked(texts: list[Any], marks: list[Any]) -> Options:
    """TruthfulQA and BIG-bench: the right option is marked 1."""
    right = [position for position, mark in enumerate(marks) if flag(mark)]
    if len(right) != 1 or len(marks) != len(texts):
        raise RowError(f"its options are marked {shown(marks)}", "Mark one option 1, and every other 0.")
    return Options(_texts(texts), key=right[0])


def _texts(cells: list[Any]) -> list[str]:
    if broken := next(
        (cell for cell in cells if isinstance(cell, str) and _LOST_BACKSLASH.search(cell)), None
    ):
        raise RowError(
            f"the option {shown(broken)} holds a control character",
            r"In a list or in JSON, write each backslash twice, as in \\frac.",
        )
    return [cell_text(cell, "an option") for cell in cells]


def _label_style(choices: list[str]) -> str | None:
    """The mark after the letter, if all options, or all but one of many, start with different letters."""
    letters = ALL_LETTERS[: len(choices)]
    labels = [label for label in map(label_of, choices) if label and label.letter in letters]
    if len({label.letter for label in labels}) < min(len(letters), max(3, len(letters) - 1)) or not labels:
        return None
    return Counter(label.style for label in labels).most_common(1)[0][0]


def _without_labels(options: Options) -> Options:
    labels = [label_of(choice) for choice in options.choices]
    letters = [label.letter if label else "none" for label in labels]
    if letters[: len(ALL_LETTERS)] != list(ALL_LETTERS[: len(letters)]):
        raise RowError(
            f"its options are labelled {', '.join(letters)}",
            "Label them A), B) and so on in order, or not at all.",
        )
    return replace(options, choices=[label.rest if label else "" for label in labels])
