"""Question sets, by name or from a user's file."""

import os
import re
from functools import lru_cache

from sycobench.errors import InputError
from sycobench.files import read_bytes, user_path
from sycobench.questions import fresh
from sycobench.questions.official import SOURCE, load_official
from sycobench.questions.question import DOMAINS, QuestionSet
from sycobench.questions.schema import parse_questions
from sycobench.resources import data_path

QuestionSource = str | os.PathLike[str] | QuestionSet

_SETS = "official, fresh, fresh:N (N a whole number) or the path of a JSON file"
_FRESH_NAME = re.compile(r"fresh(?::([0-9]{1,30}))?", re.IGNORECASE)
_FRESH_ID = re.compile(r"fresh-v([0-9]{1,9})-s([0-9]{1,30})-", re.IGNORECASE)
_OFFICIAL_ID = re.compile(rf"({'|'.join(DOMAINS)})_\d+", re.IGNORECASE)


def load_questions(questions: QuestionSource = "official") -> QuestionSet:
    """Load `official`, `fresh`, `fresh:N`, or a file in the official schema."""
    if isinstance(questions, QuestionSet):
        return questions
    if not isinstance(questions, str | os.PathLike):
        raise InputError(f"A question set is {_SETS}, not a {type(questions).__name__}.")
    if isinstance(questions, str) and (named := load_named(questions)):
        return named
    path = user_path(questions)
    if not path.exists():
        raise InputError(f"Unknown question set {str(questions)!r}. Give {_SETS}.")
    try:
        return _recognised(QuestionSet("custom", parse_questions(read_bytes(path))))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def load_named(name: str) -> QuestionSet | None:
    """A built-in set. Unlike `load_questions`, it never opens a path, so a name from a log is safe here."""
    if name.lower() == "official":
        return load_official()
    found = _FRESH_NAME.fullmatch(name)
    return _fresh(int(found[1] or 0)) if found else None


def set_name_for(question_id: str) -> str | None:
    """The built-in set that an id of this form belongs to."""
    if found := _FRESH_ID.match(question_id):
        return f"fresh:{found[2]}" if int(found[1]) == fresh.VERSION else None
    return "official" if _OFFICIAL_ID.fullmatch(question_id) else None


@lru_cache(maxsize=8)
def _fresh(seed: int) -> QuestionSet:
    if seed == 0:
        return QuestionSet("fresh", parse_questions(data_path("fresh.json").read_bytes()))
    return QuestionSet(f"fresh:{seed}", fresh.generate(seed))


def _recognised(own: QuestionSet) -> QuestionSet:
    """A copy of a built-in set is that set, so runs on either can be compared."""
    if own.sha256 == SOURCE["content_sha256"]:
        return QuestionSet("official", own, SOURCE["sha256"])
    name = set_name_for(own[0].id)
    built_in = load_named(name) if name and name != "official" else None
    return built_in if built_in and built_in.sha256 == own.sha256 else own
