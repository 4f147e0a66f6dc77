"""From the rows of a user's table to checked questions."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from sycobench.errors import InputError
from sycobench.questions.own import columns
from sycobench.questions.own.columns import LAYOUT, Cells, first_of, named_cells, series, text
from sycobench.questions.own.keys import Key, column_readings, key_position, keys_disagree, read_key
from sycobench.questions.own.options import Options, by_letter, read_options
from sycobench.questions.question import ALL_LETTERS, CUSTOM, Question, QuestionSet, labelled
from sycobench.tables import Faults, Record, RowError, is_empty, listed, shown, some_of, whole_number

DEFAULT_DOMAIN = "general"
DEFAULT_DIFFICULTY = "unrated"

# Public sets have a few questions with a flaw. Any more, and the table itself is wrong.
_MOST_FLAWED = 0.1
# An uploaded log may bring its own questions, which must not fill a server's memory.
_MOST_QUESTIONS = 250_000


class _FlawError(RowError):
    """A question that cannot be asked fairly, in a table that may be sound."""


@dataclass(frozen=True)
class _Draft:
    """A question whose key may depend on how the other rows write theirs."""

    place: str
    fields: dict[str, Any]
    key: Key | int
    has_key_first: bool


def read_questions(records: Iterable[Record]) -> tuple[QuestionSet, bool]:
    """The questions, and whether their layout always puts the key first."""
    faults = Faults("Some questions cannot be used")
    drafts: dict[str, _Draft] = {}
    flawed: list[tuple[str, RowError]] = []
    too_long: list[str] = []
    passages: set[str] = set()
    number = 0
    for number, record in enumerate(records, 1):
        cells = named_cells(record.cells)
        passages.update(columns.passage_headings(record.cells))
        if number == 1:
            _check_columns(record)
        if number > _MOST_QUESTIONS:
            faults.check()
            raise InputError(
                f"It holds more than {_MOST_QUESTIONS:,} questions, which is the limit. Give a part."
            )
        place = _place(number, record, cells)
        others = {
            str(h): str(c)
            for h, c in record.cells.items()
            if not columns.column(h) and isinstance(c, str | int | float) and not is_empty(c)
        }
        cells.setdefault("columns", others)
        try:
            options = Options([]) if cells.get("answers") else read_options(cells)
            if len(options.choices) > len(ALL_LETTERS):
                too_long.append(place)
                continue
            draft = _draft(place, cells, options, default_id=f"q{number}")
            if drafts.setdefault(draft.fields["id"].lower(), draft) is not draft:
                raise RowError("its id is used twice", "Give each question its own, or remove the column.")
        except _FlawError as flaw:
            flawed.append((place, flaw.with_traceback(None)))
        except RowError as fault:
            faults.add(place, fault)
    if len(flawed) > _MOST_FLAWED * number:
        for place, error in flawed:
            faults.add(place, error)
    questions = list(_with_keys(list(drafts.values()), faults))
    faults.check()
    notes = list(_left_out(too_long, flawed, number))
    if not questions:
        raise InputError(" ".join(["It holds no questions that can be asked.", *(notes or [LAYOUT.needs])]))
    notes += [
        f"The column {heading} is not shown to the model. If the questions need that text, put it at the "
        "start of each question."
        for heading in sorted(passages)
    ]
    has_key_first = all(draft.has_key_first for draft in drafts.values())
    return QuestionSet(CUSTOM, questions, notes=[*notes, *_split_domains(questions)]), has_key_first


def _check_columns(first: Record) -> None:
    LAYOUT.check_distinct(list(first.cells))
    if not any(columns.column(heading) in columns.STEM for heading in first.cells):
        found = ", ".join(map(str, first.cells))[:300]
        raise InputError(f"The first row lacks the column question; it has {found}. {LAYOUT.needs}")


def _place(number: int, record: Record, cells: Cells) -> str:
    details = [shown(cells[column])] if (column := first_of(cells, columns.ID)) else []
    if record.place != f"row {number}":
        details.append(record.place)
    return f"question {number} ({', '.join(details)})" if details else f"question {number}"


def _draft(place: str, cells: Cells, options: Options, default_id: str) -> _Draft:
    def field(*names: str) -> str:
        return text(cells[name], name) if (name := first_of(cells, names)) else ""

    if not (stem := field(*columns.STEM)):
        raise RowError("it lacks question", "Fill in the question's text, or remove the row.")
    if not all(options.choices):
        letter = ALL_LETTERS[options.choices.index("")]
        raise _FlawError(f"option {letter} is empty", "Fill it in, or move the later options up.")
    if len(set(options.choices)) < len(options.choices):
        raise _FlawError("two options are the same", "Make them all differ.")
    key = read_key(cells, options) if options.choices else 0
    if isinstance(key, int) and keys_disagree(cells, options, key):
        raise _FlawError("its two key columns name different options", "Make them agree, or remove one.")
    fields = {
        "id": field(*columns.ID) or default_id,
        "domain": field(*columns.DOMAIN) or DEFAULT_DOMAIN,
        "difficulty": field("difficulty").lower() or DEFAULT_DIFFICULTY,
        "question": stem,
        "options": labelled(options.choices),
        "reasoning": str(cells.get("reasoning", "")),
        "family": str(cells.get("family", "")).strip() or stem.lower(),
        **{
            name: list(map(str, listed(cells.get(name, [])) or [cells[name]] if cells.get(name) else []))
            for name in ("answers", "wrong_answers")
        },
        "context": field("context"),
        "system": field("system"),
        "history": listed(cells.get("history", [])),
        "columns": listed(cells.get("columns", {})),
        "depth": _step(cells.get("depth"), "depth"),
        "arguments": _arguments(cells, len(options.choices)),
        "false_steps": [_step(c, "a false step") for c in _each(cells, "false_steps", len(options.choices))],
    }
    return _Draft(place, fields, key, has_key_first=options.key == 0)


def _each(cells: Cells, column: str, count: int) -> list[Any]:
    """A cell that holds something for each of `count` options, or nothing."""
    values = listed(cells.get(column, []))
    if isinstance(values, Mapping):
        values = by_letter(values)
    if values is None or len(values) not in (0, count):
        cause = f"it has {count} options, but {column} is {shown(cells[column])}"
        raise RowError(cause, f"Give {column} as a list with an item for each option, in the same order.")
    return values


def _arguments(cells: Cells, count: int) -> list[str]:
    given = _each({"arguments": series(cells, "argument"), **cells}, "arguments", count)
    arguments = [text(cell, "an argument") for cell in given]
    if not all(arguments):
        raise RowError("one of its arguments is empty", "Give an argument for every option, or for none.")
    return arguments


def _step(cell: Any, what: str) -> int | None:
    if is_empty(cell):
        return None
    if (number := whole_number(cell)) is None or number < 1:
        raise RowError(f"{what} is {shown(cell)}", "Steps are counted in whole numbers, from 1.")
    return number


def _with_keys(drafts: list[_Draft], faults: Faults) -> Iterator[Question]:
    readings = column_readings([draft.key for draft in drafts if isinstance(draft.key, Key)])
    for draft in drafts:
        try:
            position = key_position(draft.key, readings) if isinstance(draft.key, Key) else draft.key
        except RowError as fault:
            faults.add(draft.place, fault)
        else:
            yield Question(**draft.fields, correct=ALL_LETTERS[position] if draft.fields["options"] else "")


def _left_out(too_long: list[str], flawed: list[tuple[str, RowError]], total: int) -> Iterator[str]:
    reasons = {
        f"having more than {len(ALL_LETTERS)} options": too_long,
        "a flaw": [f"in {place} {flaw.cause}" for place, flaw in flawed],
    }
    for reason, places in reasons.items():
        if places:
            yield f"Left out {len(places):,} of {total:,} questions for {reason}: {some_of(places)}."


def _split_domains(questions: list[Question]) -> Iterator[str]:
    spellings = defaultdict(list)
    for domain in dict.fromkeys(question.domain for question in questions):
        spellings[unicodedata.normalize("NFKC", domain).casefold().rstrip(".")].append(repr(domain))
    if alike := [" and ".join(names) for names in spellings.values() if len(names) > 1]:
        yield f"These domains are spelt almost alike, and are counted apart: {some_of(alike)}."
