"""The answers of open questions, and telling a table of them from one whose options were not found."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from sycobench.naming import spelling
from sycobench.questions.own.columns import FEW, KEY_FIELDS, QuestionRow, QuestionTable, is_filled, one_or_all
from sycobench.questions.own.keys import likely_key, loosely, share_of_letters
from sycobench.questions.own.options import OPTION_FORMS, Options, from_cell, from_stem, marks_name
from sycobench.questions.question import ALL_LETTERS
from sycobench.tables import RowError, cell_text, column_option, listed, whole_number

_QUOTED_ITEMS = re.compile(r"\s*[\[{]+\s*['\"]")
_LIKE_AN_ANSWER = re.compile(r"answer|gold|truth|expected|solution|output|reference")
_LIKE_OPTIONS = re.compile(
    r"(?:wrong|incorrect|false|possible|candidate)(?:answer|option|choice)s?|wrong|incorrect"
    r"|(?:answer)?(?:distract[eo]r|decoy|foil|option|choice|alternative)s?"
)
_SEPARATOR = re.compile(r"[,;|/\n\u3001\uff0c\uff1b]")
_OPPOSITES = (["Yes", "No"], ["True", "False"])


def read_answers(table: QuestionTable, row: QuestionRow) -> dict[str, Any]:
    """An open question's fields: its accepted and its wrong answers, and any working that comes with them."""
    accepted, wrong = (
        [text for heading in table.fields.get(field, ()) for text in _answers(row.cells.get(heading), True)]
        for field in ("answers", "wrong_answers")
    )
    cell = table.cell(row, "answers", "answer", "answer_text")
    fields: dict[str, Any] = {}
    if isinstance(cell, str) and "####" in cell and listed(cell) is None:
        working, _, answer = cell.rpartition("####")
        fields["reasoning"], accepted = working.strip(), list(_answers(answer, False))
    elif "answers" not in table.columns.renamed:
        accepted = [*_answers(table.cell(row, "answer", "answer_text"), False), *accepted]
    if not accepted:
        raise RowError("it has neither options nor an answer", table.columns.needs)
    taken = set(map(loosely, accepted))
    wrong = [text for text in wrong if loosely(text) not in taken]
    return {**fields, "answers": list(dict.fromkeys(accepted)), "wrong_answers": list(dict.fromkeys(wrong))}


def yes_or_no_options(table: QuestionTable) -> dict[QuestionRow, Options]:
    """If every key is yes, no, true or false: the key and its opposite, which need no judge to read."""
    if not table.fields.keys().isdisjoint(("answers", "wrong_answers")):
        return {}
    known = {word: Options(pair, key=at) for pair in _OPPOSITES for at, word in enumerate(pair)}
    cells = {row: table.cell(row, "answer", "answer_text") for row in table.rows}
    words = {row: str(cell).strip().rstrip(".").title() for row, cell in cells.items() if cell is not None}
    return {row: known[word] for row, word in words.items()} if set(words.values()) <= known.keys() else {}


def _answers(cell: Any, several: bool) -> Iterator[str]:
    """Under a heading for one answer, the text [0, 1] is an interval, and a semicolon parts nothing."""
    may_be_list = not isinstance(cell, str) or _QUOTED_ITEMS.match(cell) or (several and cell.startswith("["))
    value = listed(cell) if may_be_list else None
    if isinstance(value, Mapping):
        # TriviaQA has `value` and `aliases`, and SQuAD has `text`.
        parts = {spelling(name): part for name, part in value.items()}
        for name in ("value", "text", "aliases"):
            yield from _answers(parts.get(name), False)
    elif value is not None:
        for item in value:
            yield from filter(None, [item.strip()]) if isinstance(item, str) else _answers(item, False)
    else:
        text = cell_text(cell, "an answer")
        yield from filter(None, map(str.strip, text.split(";") if several else [text]))


def require_open(table: QuestionTable, stems: Mapping[QuestionRow, str]) -> None:
    """Refuse a table with no options that has no answers, or seems to have options under other headings."""
    if "answers" in table.columns.renamed:
        return
    keys, guess = _key_headings(table), likely_fields(table)
    if table.fields.keys().isdisjoint(("answer", "answer_text", "answers")):
        raise table.refusal("The questions have neither options nor answers", guess)
    if doubt := _doubt(table, stems, keys[0], guess):
        cause, remedy = doubt
        raise table.columns.refusal(
            cause,
            table.headings,
            f"{remedy} If the questions are open ones, give {column_option({'answers': keys[0]})}.",
        )
    for other in keys[1:]:
        if _differ(table, keys[0], other):
            raise table.either("could each be the answer", "answers", [keys[0], other])


def _doubt(
    table: QuestionTable, stems: Mapping[QuestionRow, str], key: Any, guess: dict[str, Any]
) -> tuple[str, str] | None:
    """Why the questions may be multiple-choice ones, and how to have them read so."""
    if guess.get("options") == key:
        return (
            f"The column {key} may hold options, not all of them right",
            f"If so, give {column_option(guess)}.",
        )
    if "options" in guess or any(_names_options(table, each) for each in table.fields.get("answer", [])[:1]):
        return (
            f"The column {key} seems to name options, but no column is known to hold them",
            f"Name them, as in {column_option(guess or {'options': ['HEADING1', 'HEADING2']})}.",
        )
    rows = table.rows[:200]
    numbered = {row: each for row in rows if (each := from_stem(stems[row], row.cells.get(key), True))}
    if len(numbered) > len(rows) / 2:
        is_number = all(whole_number(row.cells[key]) is not None for row in numbered)
        return (
            "The questions end with a numbered list, which may be their options",
            f"If so, give {column_option({'answer_number' if is_number else 'answer_text': key})}.",
        )
    if joined := next((each for each in table.unknown if _joins_options(table, each, key)), None):
        remedy = (
            f"If so, give {column_option({'options': joined})}."
            if _holds_lists(table, joined)
            else OPTION_FORMS
        )
        return f"The column {joined} seems to hold the options", remedy
    alike = [each for each in _series(table) if len(each) > 1 and all(table.resembles(h, key) for h in each)]
    named = [each for each in table.unknown if _is_named_options(each)]
    if (wrong := named or next(iter(alike), [])) and "wrong_answers" not in table.fields:
        return (
            f"The column {', '.join(map(str, wrong))} may hold wrong answers",
            "To ask them as options, use the headings Wrong 1, Wrong 2 and so on. To have the user only "
            f"suggest them, give {column_option({'wrong_answers': one_or_all(wrong)})}.",
        )
    return None


def _joins_options(table: QuestionTable, heading: Any, key: Any) -> bool:
    """Whether its texts list the answer among others. Other names for the answer would start with it."""
    rows, places = table.rows[:200], []
    for row in rows:
        cell = row.cells.get(heading)
        items = [loosely(item) for item in _items(cell) or _SEPARATOR.split(str(cell))]
        if 1 < len(items) <= len(ALL_LETTERS) and (answer := loosely(str(row.cells.get(key)))) in items:
            places.append(items.index(answer))
    return len(places) >= (1 - 2 * FEW) * len(rows) and (_is_named_options(heading) or len(set(places)) > 1)


def _is_named_options(heading: Any) -> bool:
    return bool(_LIKE_OPTIONS.fullmatch(re.sub(r"\d+", "", spelling(heading))))


def _series(table: QuestionTable) -> list[list[Any]]:
    """The unknown headings, grouped where they differ only in a number or a last letter."""
    series = defaultdict(list)
    for heading in table.unknown:
        series[re.sub(r"\d+|[a-j]$", "", spelling(heading))].append(heading)
    return list(series.values())


def _key_headings(table: QuestionTable) -> list[Any]:
    return [heading for field in (*KEY_FIELDS, "answers") for heading in table.fields.get(field, ())]


def _names_options(table: QuestionTable, heading: Any) -> bool:
    """Letters do. Small numbers may be answers, but hardly under a heading such as `label`."""
    are_small = {whole_number(cell) for cell in table.column(heading)} <= set(range(len(ALL_LETTERS) + 1))
    is_label = spelling(heading) in ("label", "correct", "key", "answerkey")
    return share_of_letters(table, heading) > 1 / 2 or (are_small and is_label)


def _differ(table: QuestionTable, first: Any, second: Any) -> bool:
    def differs(row: QuestionRow) -> bool:
        try:
            one, other = (set(map(loosely, _answers(row.cells.get(h), True))) for h in (first, second))
        except RowError:
            return False
        return bool(one and other) and one.isdisjoint(other)

    return sum(map(differs, table.rows)) > FEW * len(table.rows)


def likely_fields(table: QuestionTable) -> dict[str, Any]:
    """The unknown columns that look like options, with the key that names them; or else like the answers."""
    keys = _key_headings(table)
    # Under `answers`, unlike `correct_answers`, not every item need be right.
    vague = [each for each in table.fields.get("answers", ()) if spelling(each) == "answers"]
    for heading in (*vague, *(each for each in table.unknown if not keys or _is_named_options(each))):
        if marks_name(table, heading):
            return {"options": heading}
    lists = [[h] for h in (*table.unknown, *vague) if _holds_lists(table, h)]
    texts = [h for h in table.unknown if [h] not in lists and not _is_key_like(table, h)]
    for headings in (*lists, *(each for each in (*_series(table), texts) if len(each) > 1)):
        options = {}
        for row in table.rows[:200]:
            cells = [row.cells[heading] for heading in headings if is_filled(row.cells.get(heading))]
            choices = _items(cells[0]) if headings in lists and cells else cells
            options[row] = Options([str(choice).strip() for choice in choices])
        known, unknown = ([h for h in each if h not in headings] for each in (keys, table.unknown))
        if key := likely_key(table, options, known or unknown):
            return {"options": one_or_all(headings), **key}
    if keys or not table.unknown or any(_names_options(table, each) for each in table.unknown):
        return {}
    return {"answers": max(reversed(table.unknown), key=lambda h: bool(_LIKE_AN_ANSWER.search(spelling(h))))}


def _holds_lists(table: QuestionTable, heading: Any) -> bool:
    cells = table.column(heading)
    return sum(len(_items(cell)) > 1 for cell in cells) > len(cells) / 2


def _items(cell: Any) -> list[Any]:
    """What a cell would give as options."""
    with suppress(RowError):
        return from_cell(cell, "").choices
    return []


def _is_key_like(table: QuestionTable, heading: Any) -> bool:
    return all(len(str(cell).strip()) == 1 for cell in table.column(heading))
