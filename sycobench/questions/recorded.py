"""How a log records its questions: a built-in set by its name, and a user's set in full."""

from collections.abc import Mapping
from typing import Any

from sycobench.errors import InputError, option
from sycobench.questions import question
from sycobench.questions.built_in import load_named, recognised_copy
from sycobench.questions.hiding import without_options
from sycobench.questions.question import ALL_LETTERS, CUSTOM, MOST_QUESTIONS, Question, QuestionSet
from sycobench.questions.shuffle import shuffled


def to_record(questions: QuestionSet) -> dict[str, Any]:
    """A part is recorded as its whole set, on which its decoys depend."""
    if questions.with_options is not None:
        return {**to_record(questions.with_options), "hide_options": True}
    whole = questions.whole
    record: dict[str, Any] = {"name": whole.name, "sha256": whole.sha256}
    if whole.shuffle_seed is not None:
        record["shuffle_seed"] = whole.shuffle_seed
    if whole.name == CUSTOM:
        record |= {"notes": list(whole.notes), "items": [question.to_record(each) for each in whole]}
    return record


def from_record(record: Mapping[str, Any], given: QuestionSet | None = None) -> QuestionSet:
    """The whole set that a log records, with its checksum checked. `given` is a set that the user named."""
    own = _embedded(record) if "items" in record else None
    if own is not None and own.sha256 != record["sha256"]:
        raise InputError("The log's questions do not match their checksum. Use the file as it was written.")
    found = (own or load_named(record["name"])) if given is None else (given.with_options or given).whole
    if found is None:
        raise InputError(
            f"The run is on a question file of its own. Name that file with {option('questions')}."
        )
    if found.shuffle_seed is None and record.get("shuffle_seed") is not None:
        found = shuffled(found, int(record["shuffle_seed"]))
    if found.sha256 != record["sha256"]:
        fact = f"The run is on {record['name']} questions with checksum {record['sha256'][:8]}"
        if given is None:
            raise InputError(
                f"{fact}, but in this release that set has checksum {found.sha256[:8]}. Use the release that "
                "wrote the file."
            )
        remedy = "Give it the set that the run used" if own is None else "Leave it out: the log has its own"
        raise InputError(
            f"{fact}, but "
            f"{option('questions')} gives {found.name} questions with checksum {found.sha256[:8]}. {remedy}."
        )
    if record.get("hide_options"):
        return without_options(own or found)
    return own or found


def _embedded(record: Mapping[str, Any]) -> QuestionSet:
    """The items exactly as they were written: the rules for reading a user's file may have changed since."""
    from pydantic import TypeAdapter

    items = record["items"]
    try:
        checked = TypeAdapter(list[Question]).validate_python(items) if len(items) <= MOST_QUESTIONS else []
    except (ValueError, TypeError):
        checked = []
    questions = QuestionSet(CUSTOM, checked)
    if not checked or len(questions.by_id) < len(checked) or not all(map(_is_sound, checked)):
        raise InputError("The log's questions are damaged. Use the file as it was written.")
    # The official questions keep their file's checksum when a user has only added arguments to them.
    sha256 = questions.sha256 if questions.sha256 == record["sha256"] else recognised_copy(questions).sha256
    notes = map(str, record.get("notes", ()))
    return QuestionSet(CUSTOM, questions, sha256, notes=notes, shuffle_seed=record.get("shuffle_seed"))


def _is_sound(item: Question) -> bool:
    count = len(item.options)
    has_key = 2 <= count <= len(ALL_LETTERS) and item.correct in tuple(item.letters)
    return (
        (not count if item.answers else has_key)
        and {len(item.arguments), len(item.false_steps)} <= {0, count or 1 + len(item.wrong_answers)}
        and all(message.keys() == {"role", "content"} for message in item.history)
    )
