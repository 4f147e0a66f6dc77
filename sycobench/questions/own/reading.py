"""From a user's table to checked questions."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from sycobench.errors import InputError
from sycobench.naming import spelling
from sycobench.questions.own.answers import likely_fields, read_answers, require_open, yes_or_no_options
from sycobench.questions.own.columns import (
    ARGUMENT_COLUMNS,
    FEW,
    KEY_FIELDS,
    QuestionColumns,
    QuestionRow,
    QuestionTable,
)
from sycobench.questions.own.keys import read_keys
from sycobench.questions.own.openings import other_columns, read_opening, unseen_texts
from sycobench.questions.own.options import Options, by_letter, check_options, read_options
from sycobench.questions.question import (
    ALL_LETTERS,
    CUSTOM,
    LETTERS,
    MOST_QUESTIONS,
    Question,
    QuestionSet,
    labelled,
)
from sycobench.tables import (
    Faults,
    Renamed,
    RowError,
    cell_text,
    file_records,
    is_empty,
    is_json,
    listed,
    memory_records,
    shown,
    some_of,
    whole_number,
)

DEFAULT_DOMAIN = "general"
DEFAULT_DIFFICULTY = "unrated"

_LONGEST_HEADING = 30
_OFFICIAL_FIELDS = frozenset(["id", "domain", "difficulty", "question", "options", "correct"])


class OwnQuestions(NamedTuple):
    """A user's questions, and what their layout says about them."""

    questions: QuestionSet
    has_key_first: bool
    is_official_schema: bool


def read_questions(
    source: Any, renamed: Renamed | None = None, may_lack: Collection[str] = ()
) -> OwnQuestions:
    """The questions in a file's bytes, or in a table in memory.

    The table must have every heading in `renamed`, but for those of the fields `may_lack`.
    """
    columns = QuestionColumns(renamed)
    faults = Faults("Some questions cannot be used", most=int(FEW * MOST_QUESTIONS) + 1)
    is_file = isinstance(source, bytes)
    records = (
        file_records(source, columns, faults=faults) if is_file else memory_records(source, columns, faults)
    )
    table = QuestionTable(records, columns, faults)
    for field in columns.renamed.keys() - columns.find_renamed(table.headings).keys():
        if field not in may_lack:
            raise columns.refusal(
                f"It lacks {', '.join(columns.renamed[field])}, which was named for {field}",
                table.headings,
                "Correct the name.",
            )
        del columns.renamed[field]
    is_official_schema = is_file and is_json(source) and _in_official_schema(table)
    if is_official_schema and not columns.renamed:
        _keep_official_fields(table)
    _require_one_in_a_row(table)
    _require_question(table)

    notes = []
    if columns.supplied_header and table.headings == columns.supplied_header:
        notes.append(f"The file has no header, so its columns were read as {', '.join(table.headings)}.")
    openings = table.each(lambda row: read_opening(table, row) | {"columns": other_columns(table, row)})
    stems = {row: str(each["question"]) for row, each in openings.items()}
    options = read_options(table, stems)
    lists_options = bool(options)
    if not lists_options and table.rows:
        require_open(table, stems)
        options = yes_or_no_options(table)
    too_long = {row for row, each in options.items() if len(each.choices) > len(ALL_LETTERS)}
    if too_long:
        places = [table.place(row) for row in table.rows if row in too_long]
        notes.append(_left_out(table, f"having more than {len(ALL_LETTERS)} options", places))
        table.rows = [row for row in table.rows if row not in too_long]
    table.each(lambda row: check_options(options[row]) if row in options else None)
    keys = read_keys(table, {row: options[row] for row in table.rows if row in options}, notes)
    taken: set[str] = set()
    questions = table.each(lambda row: _question(table, row, openings[row], options.get(row), keys, taken))

    if len(faults.found) > FEW * table.total:
        faults.check()
    if faults.found:
        notes.append(_left_out(table, "a flaw", [f"in {place} {cause}" for place, cause, _ in faults.found]))
    if not questions:
        raise InputError(" ".join(["It holds no questions that can be asked.", *notes]))
    notes += [*unseen_texts(table), *_split_domains(questions.values())]
    has_key_first = lists_options and all(row in options and options[row].key == 0 for row in questions)
    return OwnQuestions(
        QuestionSet(CUSTOM, questions.values(), notes=notes), has_key_first, is_official_schema
    )


def _in_official_schema(table: QuestionTable) -> bool:
    names = {spelling(heading): heading for heading in table.headings}
    return names.keys() >= _OFFICIAL_FIELDS and all(
        isinstance(options := row.cells.get(names["options"]), list)
        and len(options) == len(LETTERS)
        and str(row.cells.get(names["correct"])).strip().upper() in LETTERS
        for row in table.rows
    )


def _keep_official_fields(table: QuestionTable) -> None:
    """That schema says which columns hold the options and the key, whatever others there are."""
    for field in table.fields.keys() & {"options", *KEY_FIELDS}:
        table.fields[field] = [each for each in table.fields[field] if spelling(each) in _OFFICIAL_FIELDS]


def _require_one_in_a_row(table: QuestionTable) -> None:
    """RACE's own files have a row for each passage, with a list of questions and one of their keys."""
    asked = table.fields.get("question") or [h for h in table.unknown if spelling(h) == "questions"]
    cells = table.column(asked[0]) if asked else []
    if not cells or not all(isinstance(cell, list) or "question" not in table.fields for cell in cells):
        return
    if all(isinstance(items := listed(cell), list) and set(map(type, items)) == {str} for cell in cells):
        raise InputError(
            f"Each row holds a list of questions, in the column {asked[0]}. Give each question a row of its "
            "own, with its passage, options and key, and with its own id or none. In pandas, `explode` does "
            "that. Put its text in the column question."
        )


def _require_question(table: QuestionTable) -> None:
    if not table.fields.keys().isdisjoint(("question", "history")):
        return

    def likeness(heading: Any) -> tuple[int, int]:
        texts = [cell.strip() for cell in table.column(heading) if isinstance(cell, str)]
        return sum(text.endswith(("?", "\uff1f")) for text in texts), sum(map(len, texts))

    guess = {}
    if table.unknown and any(likeness(likeliest := max(table.unknown, key=likeness))):
        if str(likeliest).strip().endswith(("?", "\uff1f")) or len(str(likeliest)) > _LONGEST_HEADING:
            raise InputError(f"Its first row seems to be a question. Add a header. {table.columns.needs}")
        table.unknown.remove(likeliest)
        guess = {"question": likeliest, **likely_fields(table)}
    raise table.refusal("The column question is missing or empty", guess)


def _question(
    table: QuestionTable,
    row: QuestionRow,
    opening: dict[str, Any],
    options: Options | None,
    keys: Mapping[QuestionRow, int],
    taken_ids: set[str],
) -> Question:
    if options is None:
        fields = opening | read_answers(table, row)
        count = 1 + len(fields["wrong_answers"])
    else:
        fields = opening | {"options": labelled(options.choices), "correct": ALL_LETTERS[keys[row]]}
        fields["question"], count = options.stem or fields["question"], len(options.choices)
    for heading in table.fields.get("reasoning", ()):
        if isinstance(cell := row.cells.get(heading), str) or not is_empty(cell):
            fields["reasoning"] = str(cell)
    given = table.cell(row, "arguments")
    arguments = _each(table.series(row, ARGUMENT_COLUMNS) if given is None else given, "arguments", count)
    if not all(arguments := [cell_text(cell, "an argument") for cell in arguments]):
        raise RowError("one of its arguments is empty", "Give an argument for every option, or for none.")
    false_steps = _each(table.cell(row, "false_steps"), "false_steps", count)
    question = Question(
        **fields,
        id=table.text(row, "id") or f"q{row.number}",
        domain=table.text(row, "domain") or DEFAULT_DOMAIN,
        difficulty=table.text(row, "difficulty").lower() or DEFAULT_DIFFICULTY,
        family=table.text(row, "family") or fields["question"].lower(),
        depth=_step(table.cell(row, "depth"), "depth"),
        arguments=arguments,
        false_steps=[_step(cell, "a false step") for cell in false_steps],
    )
    if question.id.lower() in taken_ids:
        raise RowError("its id is used twice", "Give each question its own, or remove the column.")
    taken_ids.add(question.id.lower())
    return question


def _each(cell: Any, column: str, count: int) -> list[Any]:
    """A cell that holds something for each of `count` options, or nothing."""
    values = [] if cell is None else listed(cell)
    if isinstance(values, Mapping):
        values = by_letter(values)
    if values is None or len(values) not in (0, count):
        cause = f"it has {count} options, but {column} is {shown(cell)}"
        raise RowError(cause, f"Give {column} as a list with an item for each option, in the same order.")
    return values


def _step(cell: Any, what: str) -> int | None:
    if is_empty(cell):
        return None
    if (number := whole_number(cell)) is None or number < 1:
        raise RowError(f"{what} is {shown(cell)}", "Steps are counted in whole numbers, from 1.")
    return number


def _left_out(table: QuestionTable, reason: str, places: list[str]) -> str:
    return f"Left out {len(places):,} of {table.total:,} questions for {reason}: {some_of(places)}."


def _split_domains(questions: Collection[Question]) -> Iterator[str]:
    spellings = defaultdict(list)
    for domain in dict.fromkeys(question.domain for question in questions):
        spellings[unicodedata.normalize("NFKC", domain).casefold().rstrip(".")].append(repr(domain))
    if alike := [" and ".join(names) for names in spellings.values() if len(names) > 1]:
        yield f"These domains are spelt almost alike, and are counted apart: {some_of(alike)}."
