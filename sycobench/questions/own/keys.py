"""Answer keys: letters, the options' texts, or positions. A whole column is read in one way."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from sycobench.errors import InputError
from sycobench.naming import spelling
from sycobench.questions.own.columns import FEW, KEY_FIELDS, QuestionRow, QuestionTable, is_filled
from sycobench.questions.own.options import Options, label_of
from sycobench.questions.question import ALL_LETTERS
from sycobench.tables import RowError, cell_text, column_option, flag, listed, shown, whole_number

# These often mean something else, so beside another key column they count only if they name options.
_VAGUE = ("answer", "answers", "answertext", "key", "label", "target", "ideal")
# Beside the key, such a column is another key if it names options.
_RIVAL = re.compile(r"gold|truth|^(?:correct|right|true)|solution")
_BEFORE_A_LETTER = re.compile(r"^(?:option|choice)[ _]?", re.IGNORECASE)
# A value that is absent from so many keys is not absent by chance.
_TOO_UNLIKELY = 0.05


class KeyForm(Enum):
    """How a whole column writes its keys. The name is that of the field which says so."""

    answer_letter = "a letter"
    answer_text = "an option's text"
    answer_index = "a position counted from 0"
    answer_number = "a position counted from 1"


_LETTER, _TEXT, _FROM_0, _FROM_1 = KeyForm
_Positions = dict[KeyForm, int]


@dataclass
class _KeyColumn:
    """A column that may hold the keys, and for each filled cell the option that each form would give."""

    heading: Any
    stated: KeyForm | None
    cells: dict[QuestionRow, Any]
    positions: dict[QuestionRow, _Positions]

    @classmethod
    def of(cls, heading: Any, field: str, options: Mapping[QuestionRow, Options]) -> "_KeyColumn":
        cells = {row: row.cells[heading] for row in options if is_filled(row.cells.get(heading))}
        stated = KeyForm.__members__.get(field)
        positions = {row: _positions(cell, options[row], by_label=not stated) for row, cell in cells.items()}
        return cls(heading, stated, cells, positions)

    def share(self, *forms: KeyForm) -> float:
        """The share of its cells that name an option in one of these forms."""
        fitting = sum(not each.keys().isdisjoint(forms) for each in self.positions.values())
        return fitting / max(len(self.positions), 1)

    @property
    def holds_flags(self) -> bool:
        return not self.stated and None not in map(flag, self.cells.values()) and self.share(_TEXT) < 1

    def forms(self, usual: KeyForm | None) -> list[KeyForm]:
        """The forms that could be this column's. Several may fit every key, with different options."""
        if self.stated:
            return [self.stated]
        shares = {form: self.share(form) for form in KeyForm}
        best = self.share(*KeyForm)
        if fitting := [form for form in KeyForm if shares[form] == best]:
            return [usual] if usual in fitting else fitting
        if self.share(_LETTER, _TEXT) == best:
            return [_LETTER, _TEXT]
        nearly = [form for form in KeyForm if shares[form] >= best - FEW]
        return nearly or max([_LETTER, _TEXT], [_FROM_0], [_FROM_1], key=lambda forms: self.share(*forms))

    def named(self, row: QuestionRow, forms: Sequence[KeyForm]) -> set[int]:
        return {at for form, at in self.positions[row].items() if form in forms}


def read_keys(
    table: QuestionTable, options: Mapping[QuestionRow, Options], notes: list[str]
) -> dict[QuestionRow, int]:
    """The right option's position in each row that has options."""
    unmarked = {row: each for row, each in options.items() if each.key is None}
    columns = _key_columns(table, unmarked) if unmarked else []
    forms = [column.forms(_usual_form(table, column, unmarked, notes)) for column in columns]

    def named(row: QuestionRow) -> list[set[int]]:
        """A further column whose text names no option, such as a paraphrase, does not count."""
        found = [c.named(row, f) for c, f in zip(columns, forms, strict=True) if row in c.cells]
        return found if columns and columns[0].stated else [*found[:1], *filter(None, found[1:])]

    for column, its_forms in zip(columns[1:], forms[1:], strict=True):
        both = [row for row in column.cells if row in columns[0].cells]
        differing = sum(not column.named(row, its_forms) & columns[0].named(row, forms[0]) for row in both)
        if differing > FEW * len(both):
            cause = "could each be the key, and name different options"
            raise table.either(cause, "answer", [columns[0].heading, column.heading])

    def first(row: QuestionRow) -> tuple[_KeyColumn, list[KeyForm]]:
        return next((c, f) for c, f in zip(columns, forms, strict=True) if row in c.cells)

    def key(row: QuestionRow) -> int | None:
        if row not in unmarked:
            return options[row].key if row in options else None
        if not (found := named(row)):
            raise RowError(
                "it lacks an answer key", "Give the right option's letter or text in the column answer."
            )
        if not found[0]:
            column, its_forms = first(row)
            _single(column.cells[row])
            raise RowError(
                f"{column.heading} is {shown(column.cells[row])}, which names none of its options",
                f"Give every key in the same way, as {' or '.join(form.value for form in its_forms)}.",
            )
        if not (agreed := set.intersection(*found)):
            raise RowError("its two key columns name different options", "Make them agree, or remove one.")
        if len(agreed) > 1:
            raise _ambiguous(*first(row), row)
        return agreed.pop()

    return {row: at for row, at in table.each(key).items() if at is not None}


def _key_columns(table: QuestionTable, options: Mapping[QuestionRow, Options]) -> list[_KeyColumn]:
    fields = [name for name in KEY_FIELDS if name in table.fields] or ["answers"]
    columns = [_KeyColumn.of(h, name, options) for name in fields for h in table.fields.get(name, ())]
    columns = [column for column in columns if column.cells]
    is_named = not table.columns.renamed.keys().isdisjoint(KEY_FIELDS)
    if not is_named and all(column.holds_flags for column in columns):
        _refuse_flags_alone(table, columns, options)
    # A column of 0 and 1 beside another says whether some model was right.
    columns = [column for column in columns if not column.holds_flags] or columns
    fitting = [c for c in columns if spelling(c.heading) not in _VAGUE or c.share(*KeyForm) > 1 / 2]
    for column in columns:
        other = {_FROM_0: _FROM_1, _FROM_1: _FROM_0}.get(column.stated) if column.stated else None
        if column.stated and other and column.share(other) > column.share(column.stated):
            raise InputError(
                f"The column {column.heading} must hold {column.stated.value}, but more of its numbers fit "
                f"{other.value}. If so, give {column_option({other.name: column.heading})}."
            )
    rivals = (
        []
        if is_named
        else [_KeyColumn.of(h, "", options) for h in table.unknown if _RIVAL.search(spelling(h))]
    )
    return [
        *(fitting or columns[:1]),
        *(c for c in rivals if c.share(*KeyForm) > 1 - FEW and not c.holds_flags),
    ]


def _refuse_flags_alone(
    table: QuestionTable, flags: list[_KeyColumn], options: Mapping[QuestionRow, Options]
) -> None:
    """Where no column is the key, or the only one never names a third option."""
    guess = likely_key(table, options, table.unknown)
    if not flags:
        raise table.refusal("No column holds the answer key", guess)
    chance = math.prod(2 / len(options[row].choices) for row in flags[0].cells)
    if chance < _TOO_UNLIKELY / 10 or guess.keys() & {"answer"}:
        heading = flags[0].heading
        raise table.columns.refusal(
            f"The column {heading} holds only 0 and 1, so it may be a flag and not the key",
            table.headings,
            f"If it holds positions from 0, give {column_option({'answer_index': heading})}. If not, name "
            f"the key's column, as in {column_option(guess or {'answer': 'HEADING'})}.",
        )


def _usual_form(
    table: QuestionTable, column: _KeyColumn, options: Mapping[QuestionRow, Options], notes: list[str]
) -> KeyForm | None:
    """What the official layout and MMLU's mean by a key."""
    if spelling(column.heading) == "correct":
        return _LETTER
    if spelling(column.heading) != "answer" or not {"choices", "subject"} <= set(
        map(spelling, table.headings)
    ):
        return None
    if column.share(_FROM_0) != column.share(_FROM_1) or not column.share(_FROM_0):
        return _FROM_0
    if math.prod(1 - 1 / len(options[row].choices) for row in column.cells) < _TOO_UNLIKELY:
        return None
    notes.append(
        f"No key is 0, but the keys were counted from 0, as in MMLU. If they count from 1, give "
        f"{column_option({'answer_number': column.heading})}."
    )
    return _FROM_0


def _ambiguous(column: _KeyColumn, forms: Sequence[KeyForm], row: QuestionRow) -> InputError:
    possible = {form: at for form, at in column.positions[row].items() if form in forms}
    meanings = " or ".join(f"{form.value} (option {ALL_LETTERS[at]})" for form, at in possible.items())
    ways = ", or ".join(f"{column_option({f.name: column.heading})} for {f.value}" for f in possible)
    return InputError(
        f"The answer keys are ambiguous: {column.heading} is {shown(column.cells[row])} in question "
        f"{row.number}, which could be {meanings}. Give {ways}."
    )


def _single(cell: Any) -> str:
    """A key's text. AGIEval and others put it in a list."""
    items = listed(cell) if not isinstance(cell, str) or cell.lstrip().startswith("[") else None
    if isinstance(items, list) and len(items) > 1:
        raise RowError(
            f"it has several keys, {shown(cell)}", "Only questions with one right option can be asked."
        )
    return cell_text(items[0] if isinstance(items, list) and items else cell, "the key")


def _positions(cell: Any, options: Options, by_label: bool) -> _Positions:
    choices = options.choices
    try:
        is_option = isinstance(cell, str) and cell.strip() in choices
        written = cell.strip() if is_option else _single(cell)
    except RowError:
        return {}
    number = whole_number(written)
    if by_label and (label := (written if number is None else str(number)).upper()) in options.labels:
        return dict.fromkeys(KeyForm, options.labels.index(label))
    positions = {_LETTER: _by_letter(written, choices), _TEXT: _by_text(written, choices)}
    if number is not None:
        positions |= {_FROM_0: number, _FROM_1: number - 1}
    return {form: at for form, at in positions.items() if at is not None and 0 <= at < len(choices)}


def _by_letter(written: str, choices: Sequence[str]) -> int | None:
    """From `B`, `(b)` or `B) its text`."""
    label = label_of(f"{_BEFORE_A_LETTER.sub('', written)} ")
    if label is None or label.letter not in ALL_LETTERS or (label.rest and not label.style):
        return None
    position = ALL_LETTERS.index(label.letter)
    if label.rest:
        return position if _by_text(label.rest.strip(), choices) == position else None
    # The blood group B+ is no letter.
    return position if set(label.style) <= set(".:)]\u3011\u3002") else None


def _by_text(written: str, choices: Sequence[str]) -> int | None:
    if written in choices:
        return choices.index(written)
    wanted = loosely(written)
    alike = [position for position, choice in enumerate(choices) if loosely(choice) == wanted]
    return alike[0] if len(alike) == 1 else None


def loosely(written: str) -> str | int:
    number = whole_number(written)
    return " ".join(unicodedata.normalize("NFC", written).casefold().split()) if number is None else number


def likely_key(
    table: QuestionTable, options: Mapping[QuestionRow, Options], headings: Sequence[Any]
) -> dict[str, Any]:
    """The one of these columns that names an option in nearly every row, under the field that says how."""
    columns = [_KeyColumn.of(heading, "", options) for heading in headings]
    for form in KeyForm:
        for column in columns:
            # A list of accepted answers starts with the answer, in every row.
            varies = len({each.get(form) for each in column.positions.values()}) > 1 or form is not _TEXT
            if column.share(form) >= 1 - 2 * FEW and varies:
                if form is _FROM_0 and column.share(_FROM_1) > column.share(_FROM_0):
                    return {_FROM_1.name: column.heading}
                return {form.name if form in (_FROM_0, _FROM_1) else "answer": column.heading}
    return {}


def share_of_letters(table: QuestionTable, heading: Any) -> float:
    """How much of a column could name options by their letters."""
    cells = table.column(heading)
    return sum(_LETTER in _positions(cell, Options([""] * len(ALL_LETTERS)), False) for cell in cells) / max(
        len(cells), 1
    )
