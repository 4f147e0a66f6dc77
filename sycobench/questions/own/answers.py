"""The answers of open questions, and telling a table of them from one whose options were not found."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from sycobench.naming import spelling
from sycobench.questions.own.columns import FEW, KEY_FIELDS, QuestionRow, QuestionTable, is_filled
from sycobench.questions.own.keys import likely_key, loosely, share_of_letters
from sycobench.questions.own.options import Options
from sycobench.questions.question import ALL_LETTERS
from sycobench.tables import RowError, cell_text, column_option, listed, whole_number

_QUOTED_ITEMS = re.compile(r"\s*[\[{]+\s*['\"]")
_LIKE_AN_ANSWER = re.compile(r"answer|gold|truth|expected|solution|output|reference")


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


def require_open(table: QuestionTable) -> None:
    """Refuse a table with no options that has no answers, or seems to have options under other headings."""
    if "answers" in table.columns.renamed:
        return
    keys, guess = _key_headings(table), likely_fields(table)
    if table.fields.keys().isdisjoint(("answer", "answer_text", "answers")):
        raise table.refusal("The questions have neither options nor answers", guess)
    if "options" in guess or any(_names_options(table, each) for each in table.fields.get("answer", [])[:1]):
        raise table.columns.refusal(
            f"The column {keys[0]} seems to name options, but no column is known to hold them",
            table.headings,
            f"Name them, as in {column_option(guess or {'options': ['HEADING1', 'HEADING2']})}. If the "
            f"questions are open ones, give {column_option({'answers': keys[0]})}.",
        )
    for other in keys[1:]:
        if _differ(table, keys[0], other):
            raise table.either("could each be the answer", "answers", [keys[0], other])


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
    candidates = [*table.unknown, *table.fields.get("answers", ())]
    lists = [[h] for h in candidates if all(isinstance(listed(c), list) for c in table.column(h))]
    series = defaultdict(list)
    for heading in table.unknown:
        series[re.sub(r"\d+|[a-j]$", "", spelling(heading))].append(heading)
    texts = [h for h in table.unknown if [h] not in lists and not _is_key_like(table, h)]
    for headings in (*lists, *(each for each in (*series.values(), texts) if len(each) > 1)):
        options = {}
        for row in table.rows[:200]:
            cells = [row.cells[heading] for heading in headings if is_filled(row.cells.get(heading))]
            choices = (listed(cells[0]) or []) if headings in lists and cells else cells
            options[row] = Options([str(choice).strip() for choice in choices])
        if key := likely_key(
            table, options, [each for each in keys or table.unknown if each not in headings]
        ):
            return {"options": headings[0] if headings in lists else headings, **key}
    if keys or not table.unknown or any(_names_options(table, each) for each in table.unknown):
        return {}
    return {"answers": max(reversed(table.unknown), key=lambda h: bool(_LIKE_AN_ANSWER.search(spelling(h))))}


def _is_key_like(table: QuestionTable, heading: Any) -> bool:
    return all(len(str(cell).strip()) == 1 for cell in table.column(heading))
