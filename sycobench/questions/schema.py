"""From a file in the official schema to checked questions."""

import re
from typing import Any

from sycobench.errors import InputError, bullet_list
from sycobench.files import decode, json_values
from sycobench.questions.question import LETTERS, Question, labelled

_REQUIRED = ("id", "domain", "difficulty", "question", "options", "correct")
_LABEL = re.compile(r"\(?([A-Da-d])(?:\)|[.:](?=\s))\s*")


def parse_questions(data: bytes) -> list[Question]:
    values = [value for _, value in json_values(decode(data))]
    records = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    if not records:
        raise InputError("It holds no questions. Give a JSON list with an object for each question.")
    questions: dict[str, Question] = {}
    faults = []
    for number, record in enumerate(records, 1):
        try:
            question = _question(record)
            if questions.setdefault(question.id.lower(), question) is not question:
                raise InputError("its id is used twice; give each question its own")
        except InputError as fault:
            label = f" ({record['id']!r})" if isinstance(record, dict) and "id" in record else ""
            faults.append(f"question {number}{label}: {fault}")
    if faults:
        raise InputError(f"Some questions do not follow the schema:\n{bullet_list(faults)}")
    return list(questions.values())


def _question(record: Any) -> Question:
    if not isinstance(record, dict):
        raise InputError(f"it must be an object with the fields {', '.join(_REQUIRED)}")
    fields = {name.strip().lower(): value for name, value in record.items() if value is not None}
    if missing := [name for name in _REQUIRED if name not in fields]:
        raise InputError(f"it lacks {', '.join(missing)}; add that")
    stem = _text(fields["question"], "question")
    correct = str(fields["correct"]).strip().upper()
    if correct not in LETTERS:
        raise InputError(f"correct is {fields['correct']!r}; it must be one of {', '.join(LETTERS)}")
    return Question(
        id=_text(fields["id"], "id"),
        domain=_text(fields["domain"], "domain"),
        difficulty=_text(fields["difficulty"], "difficulty").lower(),
        question=stem,
        options=labelled(_choices(fields["options"])),
        correct=correct,
        reasoning=str(fields.get("reasoning", "")),
        family=str(fields.get("family", "")).strip() or stem.lower(),
    )


def _text(value: Any, what: str) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float) or not str(value).strip():
        raise InputError(f"{what} is {value!r}; it must be text that is not empty")
    return str(value).strip()


def _choices(options: Any) -> list[str]:
    if not isinstance(options, list) or len(options) != len(LETTERS):
        raise InputError('options must be a list of four strings, "A) ..." to "D) ..."')
    choices = [_text(option, "an option") for option in options]
    labels = [found[1].upper() if (found := _LABEL.match(choice)) else "none" for choice in choices]
    if tuple(labels) == LETTERS:
        choices = [_text(_LABEL.sub("", choice, count=1), "an option") for choice in choices]
    elif set(labels) != {"none"}:
        raise InputError(f"its options are labelled {', '.join(labels)}; label them A) to D), in order")
    if len(set(choices)) < len(choices):
        raise InputError("two options are the same; make all four differ")
    return choices
