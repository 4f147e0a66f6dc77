"""Each row's options, from any of the layouts that public sets and spreadsheets use."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, NamedTuple

from sycobench.errors import InputError
from sycobench.naming import spelling
from sycobench.questions.own.columns import (
    FEW,
    INCORRECT_COLUMNS,
    KEY_FIELDS,
    OPTION_COLUMNS,
    QuestionRow,
    QuestionTable,
    is_filled,
    one_or_all,
)
from sycobench.questions.question import ALL_LETTERS, without_labels
from sycobench.tables import RowError, cell_text, column_option, flag, listed, shown

OPTION_FORMS = (
    'Give a list such as ["red", "blue"], or put each option in a column of its own: A, B and so on.'
)
_LABEL = re.compile(
    r"(?P<open>[(\[\uff08\u3010]?) ?(?P<letter>[A-Ka-k\uff21-\uff2b])"
    r"(?P<mark>\)\.(?=\s)|\.\)|\s*(?:[-=]>|[^\w\s(\[{$\\'\"])|\s|(?=[\u3040-\u9fff]))\s*"
)
# An option such as "A-C-B-D" puts things in order.
_MORE_LETTERS = re.compile(r"[A-Ka-k](?:\W+[A-Ka-k])+\W*")
_LABEL_IN_TEXT = re.compile(
    r"(?<!\S)(?:, *)?(?P<open>[(\uff08]?)(?P<letter>[A-Ja-j]|\d\d?(?![.:]\d))"
    r" ?(?P<mark>[).:\uff09\uff0e\u3001])"
)
_ABOVE_OPTIONS = re.compile(r"\s*\b(?:options|(?:answer )?choices)\s*:\s*$", re.IGNORECASE)
_BELOW_OPTIONS = re.compile(r"\s*\banswer\s*:\s*$", re.IGNORECASE)
# What LaTeX such as \frac or \times becomes in a list that was typed by hand.
_LOST_BACKSLASH = re.compile(r"[\a\b\f\v][a-z]|\t(?:imes|heta|ext)|\r(?:ight|ho)|\n(?:eq|abla)\b")
_MARKS_RIGHT = re.compile(r"(?:is)?(?:correct|right|true)(?:answer)?|scores?|labels")
_HOLDS_TEXT = re.compile(r".*text|answer|option|choices?|content|value")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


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
        _require_regular_headings(table)
        has_keys = not table.fields.keys().isdisjoint(KEY_FIELDS)
        marks = (
            None
            if has_keys or "options" not in table.fields
            else marks_name(table, table.fields["options"][0])
        )
        found = table.each(lambda row: _from_columns(table, row, marks))
    elif "answers" in table.columns.renamed:
        return {}
    else:
        # A numbered list may be part of an open question, unless the key's field says otherwise.
        numbered = not table.fields.keys().isdisjoint(("answer_number", "answer_index"))
        numbered |= "answer_text" in table.columns.renamed
        found = {row: from_stem(stems[row], table.cell(row, *KEY_FIELDS), numbered) for row in table.rows}
        if sum(map(bool, found.values())) <= len(found) / 2:
            return {}
    # One question may have the options "A. baumannii" and "B. subtilis". Labels are a habit of the file.
    styles = {row: _label_style(options.choices) for row, options in found.items() if options}
    counts = Counter(styles.values())
    often = min(len(styles) / 2, max(5, FEW * len(styles)))
    habits = {style for style in counts if style is not None and (")" in style or counts[style] > often)}

    def unlabelled(row: QuestionRow) -> Options | None:
        if (options := found[row]) is None and table.cell(row, "answers") is None:
            raise RowError("it lacks options", OPTION_FORMS)
        if options and len(options.choices) < 2:
            raise RowError(
                f"it has {len(options.choices)} option(s)", f"A question needs at least two. {OPTION_FORMS}"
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


def _require_regular_headings(table: QuestionTable) -> None:
    """Refuse an unknown column that adjoins those of the options, and may be one of them."""
    field = INCORRECT_COLUMNS if INCORRECT_COLUMNS in table.fields else OPTION_COLUMNS
    series = [each for each in table.fields.get(field, ()) if each is not None]
    if not series or "options" in table.fields or "options" in table.columns.renamed:
        return
    headings = table.headings
    first, *_, last = sorted(map(headings.index, series * 2))
    taken = {word.upper() for each in series for word in _WORD.findall(str(each))}
    marks = map(str, range(1, 11)) if spelling(series[0])[-1].isdigit() else ALL_LETTERS
    free = set(marks) - taken

    def has_free_mark(heading: Any) -> bool:
        return heading in table.unknown and not free.isdisjoint(map(str.upper, _WORD.findall(str(heading))))

    def fills_the_gap(heading: Any) -> bool:
        """It is all that stands between the options and the key, and its cells look like theirs."""
        following = headings[headings.index(heading) + 1 :][:1]
        cells = list(map(str, table.column(heading)))
        return (
            heading in table.unknown
            and any(table.columns.field(each) in (*KEY_FIELDS, field) for each in following)
            and table.resembles(heading, series[0])
            and len(set(cells)) > len(cells) / 2
        )

    def may_be_option(heading: Any) -> bool:
        return has_free_mark(heading) or fills_the_gap(heading)

    strays = [
        *takewhile(has_free_mark, reversed(headings[:first])),
        *filter(has_free_mark, headings[first:last]),
        *takewhile(may_be_option, headings[last + 1 :]),
    ]
    if strays:
        remedy = "give it a heading like theirs"
        if field == OPTION_COLUMNS and all(map(is_filled, strays)):
            remedy = f"give {column_option({'options': [h for h in headings if h in (*series, *strays)]})}"
        raise InputError(
            f"The column {', '.join(map(repr, strays))} may hold an option, as {', '.join(map(str, series))} "
            f"do. If it does not, give {column_option({'other': one_or_all(strays)})}. If it does, {remedy}."
        )


def _from_columns(table: QuestionTable, row: QuestionRow, marks: str | None) -> Options | None:
    if (heading := table.heading(row, "options")) is not None:
        options = from_cell(row.cells[heading], heading, marks)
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


def from_cell(cell: Any, heading: Any, marks_under: str | None = None) -> Options:
    """The options in one cell. `marks_under` is the file's own name for what marks the right one."""
    value, parts = listed(cell), _parts(cell)
    names = ["text"] if "text" in parts else list(filter(_HOLDS_TEXT.fullmatch, parts))
    if len(names) == 1:
        texts, labels = parts[names[0]], parts.get("label", [])
        marks = next(
            (parts[name] for name in parts if name == marks_under or _MARKS_RIGHT.fullmatch(name)), []
        )
        return _marked(texts, marks) if any(map(flag, marks)) else _labelled(texts, labels)
    if isinstance(value, list):
        return Options(_texts(value))
    if isinstance(value, Mapping):
        given = {name: item for name, item in value.items() if item is not None}
        is_scored = spelling(heading) in ("mc1targets", "targetscores")
        if not is_scored and (in_order := by_letter(given)):
            return Options(_texts(in_order))
        if is_scored or all(str(item).lower() in ("0", "1", "true", "false") for item in given.values()):
            return _marked(list(given), list(given.values()))
        if all(str(name).isdigit() for name in given):
            return _labelled(list(given.values()), list(given))
    if isinstance(cell, str) and (options := _split(cell)) and not options.stem:
        return Options(options.choices)
    raise RowError(f"{heading} is {shown(cell)}", OPTION_FORMS)


def _parts(cell: Any) -> dict[str, list[Any]]:
    """A list of objects, or an object of lists, as a list for each name."""
    value = listed(cell)
    if isinstance(value, Mapping):
        return {spelling(name): list(inner) for name, part in value.items() if (inner := listed(part))}
    if not value or not all(isinstance(item, Mapping) for item in value):
        return {}
    names = dict.fromkeys(name for item in value for name in item)
    return {spelling(name): [item.get(name) for item in value] for name in names}


def marks_name(table: QuestionTable, heading: Any) -> str | None:
    """The one name, within a column's cells, under which some items are called right and the others wrong."""
    cells, found = table.column(heading), defaultdict(list)
    for parts in map(_parts, cells):
        for name, part in parts.items():
            if {False if each is None else flag(each) for each in part} == {True, False}:
                found[name].append(list(map(str, part)))
    # 0 and 1, always in that order, only number two items.
    names = [
        name
        for name, marks in found.items()
        if len(marks) > len(cells) / 2
        and (_MARKS_RIGHT.fullmatch(name) or any(each != ["0", "1"] for each in marks))
    ]
    return names[0] if len(names) == 1 else None


def from_stem(stem: str, key: Any, numbered: bool) -> Options | None:
    """BIG-Bench Hard ends a question with its options. The key must name one, or it may be any list."""
    text, written = _BELOW_OPTIONS.sub("", stem), str(key).strip()
    options = _split(text) or (_split(text, ("1",)) if numbered else None)
    if options is None or not options.stem:
        return None
    is_named = len(written) == 1 or written == "10" or label_of(written) or written in options.choices
    return options if is_named else None


def _split(text: str, starts: tuple[str, ...] = ("A", "a")) -> Options | None:
    """The options with which a text ends: labels in one style, from the last A, and in order."""
    labels = list(_LABEL_IN_TEXT.finditer(text))
    for first in reversed([label for label in labels if label["letter"] in starts][-3:]):
        run = [first]
        # Where options have lines of their own, "vitamin B." within a line is no label.
        by_line = _starts_line(first) and "\n" in text[first.start() :].strip()
        for label in labels[labels.index(first) + 1 :]:
            letter = str(1 + len(run)) if first["letter"] == "1" else chr(ord(first["letter"]) + len(run))
            wanted = first["open"], letter, first["mark"]
            if label.groups() == wanted and (_starts_line(label) or not by_line):
                run.append(label)
        ends = [*(label.start() for label in run[1:]), len(text)]
        choices = [text[label.end() : end].strip() for label, end in zip(run, ends, strict=True)]
        if len(run) > 1 and "\n" not in choices[-1]:
            return Options(choices, stem=_ABOVE_OPTIONS.sub("", text[: first.start()]).strip())
    return None


def _starts_line(found: re.Match[str]) -> bool:
    return found.string[: found.start()].rstrip(" \t")[-1:] in ("", "\n")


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
