"""`load_questions`: a built-in set by its name, or a user's from a file or from memory."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from sycobench.errors import InputError, option, require_choice
from sycobench.files import read_bytes, user_path
from sycobench.naming import spelling
from sycobench.questions.built_in import NAMES, load_named, recognised_copy, recognised_rows
from sycobench.questions.hiding import without_options
from sycobench.questions.own.columns import QuestionColumns
from sycobench.questions.own.reading import read_questions
from sycobench.questions.question import Question, QuestionSet, to_record
from sycobench.questions.shuffle import shuffled
from sycobench.tables import Renamed

# DataFrames and Datasets are iterable too.
QuestionSource = str | os.PathLike[str] | Mapping[str, Any] | Iterable[Any]
# A table of replies has these columns too.
_ALSO_IN_REPLIES = ("id", "question_id", "correct", "key")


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
            A built-in set ignores them.
        domain: Keep only this domain's questions.
        shuffle_options: Put each question's options in a random order. A source whose key always comes first,
            such as GPQA, is shuffled in any case. A set that is already shuffled stays as it is.
        hide_options: Ask multiple-choice questions as open ones. Those that need their options are left out.
        seed: The seed of the shuffled order.
    """
    loaded = _load(questions, columns, seed)
    if shuffle_options and loaded.shuffle_seed is None:
        loaded = shuffled(loaded, seed)
    if hide_options and not loaded.options_hidden:
        loaded = without_options(loaded)
    return loaded if domain is None else _one_domain(loaded, domain)


def load_beside_replies(
    questions: QuestionSource | None, columns: Mapping[str, str] | None
) -> tuple[QuestionSet | None, Mapping[str, str] | None]:
    """Where one `columns` serves both questions and replies: the set, and what is left for the replies."""
    if questions is None or not isinstance(columns, Mapping):
        return None if questions is None else load_questions(questions), columns
    known = QuestionColumns()
    shared = {name for name in columns if spelling(name) in map(spelling, _ALSO_IN_REPLIES)}
    own = {name: given for name, given in columns.items() if name == "other" or known.usual_field(name)}
    if isinstance(questions, QuestionSet) or (isinstance(questions, str) and load_named(questions)):
        return load_questions(questions), columns
    loaded = _load(questions, own, 0, may_lack={str(known.usual_field(name)) for name in shared})
    return loaded, {name: given for name, given in columns.items() if name in shared or name not in own}


def _load(
    source: QuestionSource, columns: Renamed | None, seed: int, may_lack: Collection[str] = ()
) -> QuestionSet:
    if isinstance(source, QuestionSet):
        return source
    if isinstance(source, str) and (named := load_named(source)):
        return named
    if isinstance(source, str | os.PathLike):
        path = user_path(source)
        if not path.exists():
            raise InputError(
                f"There is no file or question set named {str(source)!r}. Give {NAMES} or the path of a file."
            )
        try:
            return _from_table(read_bytes(path), columns, seed, may_lack)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    if not isinstance(source, Iterable):
        raise InputError(
            f"{option('questions')} is a set's name, a path, a Dataset, a DataFrame or a list, "
            f"not a {type(source).__name__}."
        )
    if not isinstance(source, Mapping) and not hasattr(source, "iloc") and not hasattr(source, "features"):
        source = (to_record(row) if isinstance(row, Question) else row for row in source)
    return _from_table(source, columns, seed, may_lack)


def _from_table(table: Any, columns: Renamed | None, seed: int, may_lack: Collection[str]) -> QuestionSet:
    own, has_key_first, is_official_schema = read_questions(table, columns, may_lack)
    if has_key_first:
        return shuffled(own, seed, because="This layout of questions always puts the right option first")
    # Stored runs on a part of a built-in set in such a file have that file's checksum and decoys.
    return recognised_copy(own) if is_official_schema else recognised_rows(own)


def _one_domain(questions: QuestionSet, domain: str) -> QuestionSet:
    domains = list(dict.fromkeys(question.domain for question in questions))
    alike = [name for name in domains if spelling(name) == spelling(domain)]
    chosen = alike[0] if len(alike) == 1 else domain
    require_choice("domain", chosen, domains)
    return questions.part(question.id for question in questions if question.domain == chosen)
