"""How a log records its questions: a built-in set by its name, and a user's set in full."""

from collections.abc import Mapping
from typing import Any

from sycobench.errors import InputError, option
from sycobench.questions import question
from sycobench.questions.built_in import load_named, recognised_copy
from sycobench.questions.own.columns import LAYOUT
from sycobench.questions.own.reading import read_questions
from sycobench.questions.question import CUSTOM, QuestionSet
from sycobench.questions.shuffle import shuffled
from sycobench.tables import memory_records


def to_record(questions: QuestionSet) -> dict[str, Any]:
    """A part is recorded as its whole set, on which its decoys depend."""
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
    found = (own or load_named(record["name"])) if given is None else given.whole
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
    return own or found


def _embedded(record: Mapping[str, Any]) -> QuestionSet:
    questions, _ = read_questions(memory_records(record["items"], LAYOUT))
    # The official questions keep their file's checksum when a user has only added arguments to them.
    sha256 = questions.sha256 if questions.sha256 == record["sha256"] else recognised_copy(questions).sha256
    notes = map(str, record.get("notes", ()))
    return QuestionSet(CUSTOM, questions, sha256, notes=notes, shuffle_seed=record.get("shuffle_seed"))
