"""Question files that release 0.1 accepted. Each keeps its checksum, and so its decoys.

That release ignored every field but its own, and took a part of a built-in set for a set of its own.
"""

from typing import Any

from sycobench.errors import InputError
from sycobench.files import decode, json_values
from sycobench.questions.own.reading import read_questions
from sycobench.questions.question import CUSTOM, LETTERS, QuestionSet
from sycobench.tables import Record, is_json

_REQUIRED = ("id", "domain", "difficulty", "question", "options", "correct")
_FIELDS = (*_REQUIRED, "reasoning", "family")
_ADDED_SINCE = ("depth", "arguments", "false_steps")


def released_questions(data: bytes) -> QuestionSet | None:
    """The questions of such a file, or None for any other file."""
    if not is_json(data):
        return None
    rows = []
    for _, value in json_values(decode(data)):
        for row in value if isinstance(value, list) else [value]:
            if (fields := _fields(row)) is None:
                return None
            rows.append(fields)
    try:
        return _read(rows, _FIELDS + _ADDED_SINCE)
    except InputError as error:
        questions = _read(rows, _FIELDS)
        note = f"The fields {', '.join(_ADDED_SINCE)} were ignored. {error}"
        return QuestionSet(CUSTOM, questions, notes=[*questions.notes, note])


def _fields(row: Any) -> dict[str, Any] | None:
    if not isinstance(row, dict):
        return None
    fields = {name.strip().lower(): value for name, value in row.items() if value is not None}
    is_released = (
        fields.keys() >= set(_REQUIRED)
        and isinstance(fields["options"], list)
        and len(fields["options"]) == len(LETTERS)
        and str(fields["correct"]).strip().upper() in LETTERS
    )
    return fields if is_released else None


def _read(rows: list[dict[str, Any]], names: tuple[str, ...]) -> QuestionSet:
    kept = ({name: row[name] for name in names if name in row} for row in rows)
    questions, _ = read_questions(Record(f"row {number}", row) for number, row in enumerate(kept, 1))
    return questions
