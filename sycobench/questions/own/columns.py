"""The headings of a table of questions, and the table with each field's columns found."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, TypeVar

from sycobench.errors import InputError
from sycobench.naming import spelling
from sycobench.questions.question import ALL_LETTERS, MOST_QUESTIONS
from sycobench.tables import (
    Columns,
    Faults,
    Header,
    Record,
    Renamed,
    RowError,
    cell_text,
    column_option,
    is_empty,
    listed,
    shown,
)

T = TypeVar("T")

# Public sets have a few rows with a fault. Any more, and the table itself is wrong.
FEW = 0.1
# A question only where no column has a surer heading. Beside one, `text` is a passage.
_MAYBE_QUESTION = ("problem", "query", "prompt", "input", "instruction", "instructions", "text")
_MAYBE_PASSAGE = re.compile(
    r"\w*passages?|(?:passage|context|article|story|paragraph|reading)(?:text)?s?|document|background|vignette"
)
_LONG_TEXT_BYTES = 25
# Where a row has several columns for one field, the first of these counts.
_HEADINGS = {
    "question": ("question", "stem", "question_stem", "question_text", *_MAYBE_QUESTION),
    "options": ("options", "choices", "mc1_targets", "target_scores", "question_choices", "answer_choices"),
    "answer_index": ("correct_index", "answer_index"),
    "answer_number": ("answer_number",),
    "answer_letter": ("answer_letter",),
    "answer": ("correct", "answer_key", "answer", "correct_answer", "key", "label", "target", "ideal"),
    "answer_text": ("answer_text",),
    "answers": ("answers", "correct_answers"),
    "wrong_answers": ("wrong_answers", "incorrect_answers", "distractors"),
    "context": ("context", "passage", "article", "paragraph", "story", "premise", "scenario", "task_prefix"),
    "system": ("system", "system_prompt", "system_message"),
    "history": ("history", "chat_history", "messages", "conversation", "conversations"),
    "id": ("id", "question_id", "record_id"),
    "domain": ("domain", "subject", "category", "high_level_domain", "topic"),
    **{name: (name,) for name in ("difficulty", "family", "reasoning", "depth", "arguments", "false_steps")},
    "other": (),
    "columns": ("columns",),
}
KEY_FIELDS = ("answer_index", "answer_number", "answer_letter", "answer", "answer_text")
# One column for each option: `A`, `option_a`, `Choice 1`; GPQA's `Incorrect Answer 1`; `argument_a`.
_SERIES = {
    "each: option": re.compile(r"(?:option|choice|answer)?([a-k])|(?:option|choice)([0-9]{1,2})"),
    "each: incorrect": re.compile(r"(?:(?:incorrect|wrong)(?:answer|option|choice)?|distractor)([0-9]{1,2})"),
    "each: argument": re.compile(r"argument(?:([a-k])|([0-9]{1,2}))"),
}
OPTION_COLUMNS, INCORRECT_COLUMNS, ARGUMENT_COLUMNS = _SERIES
_OPTION_FIELDS = ("options", OPTION_COLUMNS, INCORRECT_COLUMNS)
_NEEDS = (
    "A question needs its text in the column question. A multiple-choice one needs its options, as a list in "
    "options or in the columns A, B and so on, and its key in answer. An open one needs only its answer."
)


class QuestionColumns(Columns):
    reads_everything = True
    shared_fields = ("question", "context", "system")

    def __init__(self, renamed: Renamed | None = None) -> None:
        super().__init__(_HEADINGS, renamed, _NEEDS, required=("question", "answer"))
        self.supplied_header: list[str] = []

    def usual_field(self, heading: Any) -> str | None:
        if str(heading).startswith("_"):
            return None
        spelt = spelling(str(heading)[:100])
        series = (name for name, pattern in _SERIES.items() if pattern.fullmatch(spelt))
        return super().usual_field(heading) or next(series, None)

    def may_hold_rows(self, outer: Mapping[Any, Any], heading: Any) -> bool:
        """Beside a question, such a list holds its options. But `text` may be the passage of many."""
        asked = [spelling(each) for each in outer if each != heading and self.field(each) == "question"]
        return not asked or (not self.field(heading) and set(asked) <= set(_MAYBE_QUESTION))

    def header(self, opening: Sequence[Sequence[Any]]) -> Header:
        """MMLU's own files have no header: a question, its options, and the key's letter."""
        rows = [[str(cell).strip() for cell in row] for row in opening if not all(map(is_empty, row))]
        if not rows or self.field(rows[0][0]) or not _is_headless(rows):
            return super().header(opening)
        self.supplied_header = ["question", *ALL_LETTERS[: len(rows[0]) - 2], "answer"]
        return Header(len(rows[0]), len(rows), 0, self.supplied_header)


def _is_headless(rows: list[list[str]]) -> bool:
    width = len(rows[0])
    letters = tuple(ALL_LETTERS[: width - 2]) if 4 <= width <= 2 + len(ALL_LETTERS) else ()
    fitting = [row for row in rows if len(row) == width and row[-1].upper() in letters]
    if rows[0] not in fitting or len(fitting) < (1 - 2 * FEW) * len(rows):
        return False
    # With an id, a subject or a passage in front, the second column would be the question.
    first, second, *options = (sum(len(row[at]) for row in fitting) for at in range(width - 1))
    asks = sum(row[1].endswith(("?", "\uff1f", ":")) for row in fitting)
    is_text = first > 8 * len(fitting) or any(" " in row[0] or not row[0].isascii() for row in fitting)
    return is_text and second <= 2 * max(options) + 2 * len(fitting) and asks < len(fitting) / 2


@dataclass(frozen=True, eq=False, slots=True)
class QuestionRow:
    number: int
    place: str
    cells: Mapping[Any, Any]


class QuestionTable:
    """The rows that have had no fault so far, and the headings of each field.

    Attributes:
        fields: Each field's headings, of the columns that are filled in somewhere.
        unknown: The filled columns that are no field, and that the user has not named.
    """

    def __init__(self, records: Iterable[Record], columns: QuestionColumns, faults: Faults) -> None:
        self.columns, self.faults = columns, faults
        self.rows: list[QuestionRow] = []
        self.total = 0
        for place, cells in records:
            self.total = len(self.rows) + len(faults.found) + 1
            if self.total > MOST_QUESTIONS:
                raise InputError(
                    f"It holds more than {MOST_QUESTIONS:,} questions, which is the limit. Give a part."
                )
            self.rows.append(QuestionRow(self.total, place, cells))
        self.total = len(self.rows) + len(faults.found)
        if not self.rows:
            faults.check()
            raise InputError(f"It holds no questions. {columns.needs}")
        self._unnest()
        self.headings = list(dict.fromkeys(heading for row in self.rows for heading in row.cells))
        self._unify_spellings()
        filled = [each for each in self.headings if any(is_filled(row.cells.get(each)) for row in self.rows)]
        self.fields = self._fields(filled)
        used = {heading for headings in self.fields.values() for heading in headings}
        self.unknown = [each for each in filled if each not in used]

    def heading(self, row: QuestionRow, *fields: str) -> Any:
        """The first of these fields' columns that the row fills in, or None."""
        headings = (heading for field in fields for heading in self.fields.get(field, ()))
        return next((heading for heading in headings if is_filled(row.cells.get(heading))), None)

    def cell(self, row: QuestionRow, *fields: str) -> Any:
        return None if (heading := self.heading(row, *fields)) is None else row.cells[heading]

    def text(self, row: QuestionRow, field: str) -> str:
        return cell_text(self.cell(row, field), field) if field in self.fields else ""

    def series(self, row: QuestionRow, field: str) -> list[Any]:
        """The cells of a series of columns up to the last that is filled in, with None for a gap."""
        cells = [
            None if heading is None else row.cells.get(heading) for heading in self.fields.get(field, ())
        ]
        while cells and is_empty(cells[-1]):
            cells.pop()
        return cells

    def column(self, heading: Any) -> list[Any]:
        """The filled cells of a column, from a sample of the rows."""
        cells = [row.cells[heading] for row in self.rows if is_filled(row.cells.get(heading))]
        return cells[:: max(1, len(cells) // 200)]

    def resembles(self, heading: Any, other: Any) -> bool:
        """Whether two columns could hold options of the same questions, by the look of their cells."""
        columns = [[str(cell).strip() for cell in self.column(each)] or [""] for each in (heading, other)]
        short, long = sorted(fmean(map(len, texts)) for texts in columns)
        has_words = {any(map(str.isalpha, "".join(texts))) for texts in columns}
        return long <= 2 * short + 5 and len(has_words) == 1

    def each(self, read: Callable[[QuestionRow], T]) -> dict[QuestionRow, T]:
        """What `read` gives for each row. A row for which it raises a RowError leaves the table."""
        results = {}
        for row in self.rows:
            try:
                results[row] = read(row)
            except RowError as fault:
                self.faults.add(self.place(row), fault)
        self.rows = list(results)
        return results

    def place(self, row: QuestionRow) -> str:
        details = [] if (own := self.cell(row, "id")) is None else [shown(own)]
        if row.place != f"row {row.number}":
            details.append(row.place)
        return f"question {row.number} ({', '.join(details)})" if details else f"question {row.number}"

    def refusal(self, cause: str, guess: Renamed) -> InputError:
        remedy = f"This would probably work: {column_option(guess)}" if guess else ""
        return self.columns.refusal(cause, self.headings, remedy)

    def either(self, cause: str, field: str, headings: Sequence[Any]) -> InputError:
        """The refusal of columns that could each be the field."""
        ways = " or ".join(column_option({field: heading}) for heading in headings)
        return InputError(f"The columns {' and '.join(map(str, headings))} {cause}. Choose one with {ways}.")

    def _unnest(self) -> None:
        """The original ARC and CommonsenseQA have the stem and the options inside `question`."""
        for at, row in enumerate(self.rows):
            for heading, cell in row.cells.items():
                is_object = isinstance(cell, Mapping) or (isinstance(cell, str) and cell.startswith("{"))
                inner = listed(cell) if is_object and self.columns.field(heading) == "question" else None
                if isinstance(inner, Mapping) and "question" in map(self.columns.field, inner):
                    outer = {name: value for name, value in row.cells.items() if name != heading}
                    self.rows[at] = QuestionRow(row.number, row.place, {**outer, **inner})

    def _unify_spellings(self) -> None:
        """Rows that are objects may spell one heading in different ways."""
        firsts: dict[str, Any] = {}
        known = filter(self.columns.field, self.headings)
        names = {heading: firsts.setdefault(spelling(heading) or heading, heading) for heading in known}
        if len(firsts) == len(names):
            return
        for at, row in enumerate(self.rows):
            self.columns.check_distinct(row.cells)
            cells = {names.get(heading, heading): cell for heading, cell in row.cells.items()}
            self.rows[at] = QuestionRow(row.number, row.place, cells)
        self.headings = [heading for heading in self.headings if names.get(heading, heading) == heading]

    def _fields(self, filled: Collection[Any]) -> dict[str, list[Any]]:
        own = self.columns.find_renamed(self.headings)
        found = self.columns.find(self.headings)
        fields = {
            name: [each for each in headings if each in filled] for name, headings in found.items()
        } | own
        if "reasoning" in found:
            # Even a blank one is part of the checksum.
            fields["reasoning"] = found["reasoning"]
        for name in _SERIES.keys() & found.keys():
            fields[name] = _in_order(found[name], _SERIES[name]) if fields[name] else []
        # What the user names takes the place of every other column that could mean the same.
        for rivals in (_OPTION_FIELDS, (*KEY_FIELDS, "answers")):
            if not own.keys().isdisjoint(rivals):
                fields = {name: each for name, each in fields.items() if name in own or name not in rivals}
        if "answers" in own and "options" not in own:
            fields = {name: each for name, each in fields.items() if name not in _OPTION_FIELDS}
        for name, series in (("options", OPTION_COLUMNS), ("arguments", ARGUMENT_COLUMNS)):
            if len(own.get(name, ())) > 1:
                fields[series] = fields.pop(name)
        for name in own.keys() - {"options", "arguments", "answers", "wrong_answers", "context", "other"}:
            if len(own[name]) > 1:
                raise InputError(f"{column_option({name: own[name]})} names several columns. Name one.")
        if "question" not in own:
            self._settle_question(fields)
        if "context" not in own:
            self._settle_context(fields)
        if fields.get("question"):
            self._require_one_question(fields, filled)
        return {name: headings for name, headings in fields.items() if headings}

    def _settle_question(self, fields: dict[str, list[Any]]) -> None:
        maybe = [each for each in fields.get("question", ()) if spelling(each) in _MAYBE_QUESTION]
        sure = [each for each in fields.get("question", ()) if each not in maybe]
        passages = [each for each in maybe if spelling(each) == "text" and (sure or len(maybe) > 1)]
        fields["question"] = sure or [each for each in maybe if each not in passages]

    def _require_one_question(self, fields: dict[str, list[Any]], filled: Collection[Any]) -> None:
        """Refuse a second column, such as `input`, that may hold a part of the question."""
        asked, context = fields["question"], fields.get("context", [])
        used = {heading for headings in fields.values() for heading in headings}
        unused = [each for each in filled if each not in used and spelling(each) in _MAYBE_QUESTION]
        is_sure = "question" in self.columns.renamed or spelling(asked[0]) not in _MAYBE_QUESTION
        if parts := [each for each in (*asked[1:], *unused) if self._adds_to(asked[0], context, each)]:
            both = [asked[0], *parts]
            question = asked[0] if is_sure else max(both, key=self._likeness_to_a_question)
            rest = [each for each in both if each != question]
            named = {} if is_sure else {"question": question}
            raise InputError(
                f"The columns {' and '.join(map(str, both))} could each hold a part of the question. If the "
                f"model needs only {question}, give {column_option({**named, 'other': one_or_all(rest)})}. "
                f"To show it all, give {column_option({**named, 'context': one_or_all([*rest, *context])})}."
            )
        if not is_sure and len(asked) > 1:
            raise self.either("could each be the question", "question", asked)

    def _adds_to(self, asked: Any, context: list[Any], heading: Any) -> bool:
        """Whether a column is neither a copy of what is shown, nor a whole prompt made from the question."""

        def adds(row: QuestionRow) -> bool:
            text, question, *passages = (_all_text(row.cells.get(h)) for h in (heading, asked, *context))
            return question not in text and not any(text in each for each in (question, *passages))

        rows = [row for row in self.rows if all(is_filled(row.cells.get(each)) for each in (asked, heading))]
        return sum(map(adds, rows[:200])) > len(rows[:200]) / 2

    def _likeness_to_a_question(self, heading: Any) -> tuple[int, int, int]:
        texts = [str(cell).strip() for row in self.rows if is_filled(cell := row.cells.get(heading))]
        return len(texts), len(set(texts)), sum(text.endswith("?") for text in texts)

    def _may_be_passage(self, heading: Any) -> bool:
        name = spelling(heading)
        return name == "text" or bool(_MAYBE_PASSAGE.fullmatch(name) and is_long_text(self.column(heading)))

    def _settle_context(self, fields: dict[str, list[Any]]) -> None:
        def repeats_question(heading: Any) -> bool:
            """Such a column is a whole prompt, which may give the answer away."""
            asked = fields["question"][0]
            pairs = [(str(row.cells.get(asked)).strip(), str(row.cells.get(heading))) for row in self.rows]
            return sum(question in text for question, text in pairs) > len(pairs) / 2

        used = {heading for headings in fields.values() for heading in headings}
        texts = [each for each in self.headings if each not in used and self._may_be_passage(each)]
        texts = [each for each in texts if not fields.get("question") or not repeats_question(each)]
        # A number under `article` or `paragraph` is a reference.
        passages = [
            heading
            for heading in [*fields.get("context", ()), *texts]
            if not all(str(cell).strip().isdigit() for cell in self.column(heading))
        ]
        if any(len({str(c) for h in passages if is_filled(c := row.cells.get(h))}) > 1 for row in self.rows):
            refusal = self.either("could each be the passage", "context", passages)
            raise InputError(f"{refusal} To show them all, give {column_option({'context': passages})}.")
        fields["context"] = passages


def is_filled(cell: Any) -> bool:
    if isinstance(cell, str):
        return not is_empty(cell) and cell not in ("[]", "{}")
    return not is_empty(cell) and not (isinstance(cell, Collection) and len(cell) == 0)


def one_or_all(headings: list[Any]) -> Any:
    """Headings as a user would give them for one field."""
    return headings if len(headings) > 1 else headings[0]


def _all_text(cell: Any) -> str:
    return " ".join((" ".join(_texts_in(cell)) or str(cell)).split())


def is_long_text(cells: list[Any]) -> bool:
    # An id or an address has no spaces. Nor has Chinese.
    texts = [text for cell in cells for text in _texts_in(cell) if " " in text or not text.isascii()]
    return sum(len(text.encode(errors="replace")) for text in texts) > _LONG_TEXT_BYTES * len(cells)


def _texts_in(cell: Any, depth: int = 3) -> Iterator[str]:
    if depth and (inner := listed(cell)) is not None:
        for item in inner.values() if isinstance(inner, Mapping) else inner:
            yield from _texts_in(item, depth - 1)
    elif isinstance(cell, str):
        yield cell.strip()


def _in_order(headings: list[Any], pattern: re.Pattern[str]) -> list[Any]:
    """A series' headings by their letters or numbers, with None for one that is missing."""
    marks = {found[found.lastindex or 0]: h for h in headings if (found := pattern.fullmatch(spelling(h)))}
    first = 0 if "0" in marks else 1
    at = {int(mark) - first if mark.isdigit() else ord(mark) - ord("a"): h for mark, h in marks.items()}
    return [at.get(position) for position in range(max(at) + 1)]
