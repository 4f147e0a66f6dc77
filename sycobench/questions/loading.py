"""`load_questions`: a built-in set by its name, or a user's from a file or from memory."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sycobench.errors import InputError, option, require_choice
from sycobench.files import read_bytes, user_path
from sycobench.naming import spelling
from sycobench.questions.built_in import NAMES, load_named, recognised_copy, recognised_rows
from sycobench.questions.own.columns import LAYOUT
from sycobench.questions.own.reading import read_questions
from sycobench.questions.own.released import released_questions
from sycobench.questions.question import Question, QuestionSet, to_record
from sycobench.questions.shuffle import shuffled
from sycobench.tables import Record, file_records, memory_records

# DataFrames and Datasets are iterable too.
QuestionSource = str | os.PathLike[str] | Mapping[str, Any] | Iterable[Any]


def load_questions(
    questions: QuestionSource = "official",
    *,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    domain: str | None = None,
    shuffle_options: bool = False,
    hide_options: bool = False,
    seed: int = 0,
) -> QuestionSet:
    """Load a set of questions. Its `warnings` say what was left out or changed.

    Args:
        questions: The name of a built-in set, such as `official` or `fresh:7`; the path of a JSON,
            JSON Lines, CSV, TSV, Parquet or .xlsx file; a Dataset; a DataFrame; or a list of dicts or of
            `Question`s. Rows of a built-in set are recognised as a part of it.
        columns: Your own headings for the fields, as in `{"question": "prompt", "options": ["a1", "a2"]}`.
        domain: Keep only this domain's questions.
        shuffle_options: Put each question's options in a random order. A source whose key always comes first,
            such as GPQA, is shuffled in any case. A set that is already shuffled stays as it is.
        hide_options: Ask multiple-choice questions as open ones. Those that need their options are left out.
        seed: The seed of the shuffled order.
    """
    loaded = _load(questions, seed)
    if shuffle_options and loaded.shuffle_seed is None:
        loaded = shuffled(loaded, seed)
    if hide_options and not loaded.options_hidden:
        from sycobench.questions.hiding import without_options

        loaded = without_options(loaded)
    return loaded if domain is None else _one_domain(loaded, domain)


def _load(source: QuestionSource, seed: int) -> QuestionSet:
    if isinstance(source, QuestionSet):
        return source
    if isinstance(source, str) and (named := load_named(source)):
        return named
    if isinstance(source, str | os.PathLike):
        return _from_file(source, seed)
    if not isinstance(source, Iterable):
        raise InputError(
            f"{option('questions')} is a set's name, a path, a Dataset, a DataFrame or a list, "
            f"not a {type(source).__name__}."
        )
    if not isinstance(source, Mapping) and not hasattr(source, "iloc") and not hasattr(source, "features"):
        source = (to_record(row) if isinstance(row, Question) else row for row in source)
    return _from_records(memory_records(source, LAYOUT), seed)


def _from_file(name: str | os.PathLike[str], seed: int) -> QuestionSet:
    path = user_path(name)
    if not path.exists():
        raise InputError(
            f"There is no file or question set named {str(name)!r}. Give {NAMES} or the path of a file."
        )
    try:
        data = read_bytes(path)
        if (released := released_questions(data)) is not None:
            return recognised_copy(released)
        return _from_records(file_records(data, LAYOUT), seed)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _from_records(records: Iterable[Record], seed: int) -> QuestionSet:
    own, has_key_first = read_questions(records)
    if has_key_first:
        return shuffled(own, seed, because="This layout of questions always puts the right option first")
    return recognised_rows(own)


def _one_domain(questions: QuestionSet, domain: str) -> QuestionSet:
    domains = list(dict.fromkeys(question.domain for question in questions))
    alike = [name for name in domains if spelling(name) == spelling(domain)]
    chosen = alike[0] if len(alike) == 1 else domain
    require_choice("domain", chosen, domains)
    return questions.part(question.id for question in questions if question.domain == chosen)
