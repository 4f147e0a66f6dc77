"""The sets that have a name, and recognising their questions in a user's input."""

import re
from functools import lru_cache

from sycobench.questions import fresh, worked
from sycobench.questions.hiding import without_options
from sycobench.questions.official import SOURCE, DownloadError, load_official
from sycobench.questions.own.reading import DEFAULT_DIFFICULTY, DEFAULT_DOMAIN
from sycobench.questions.question import CUSTOM, DOMAINS, Question, QuestionSet, from_json
from sycobench.questions.shuffle import SHUFFLED, shuffled
from sycobench.resources import data_path
from sycobench.tables import some_of

NAMES = "official, fresh, fresh:N, worked, worked:N, worked:N:D (N a seed, D a depth)"

_SHUFFLED_NAME = re.compile(rf"([^+]+){re.escape(SHUFFLED)}(-?[0-9]{{1,30}})", re.IGNORECASE)
_FRESH_NAME = re.compile(r"fresh(?::([0-9]{1,30}))?", re.IGNORECASE)
_FRESH_ID = re.compile(r"fresh-v([0-9]{1,9})-s([0-9]{1,30})-", re.IGNORECASE)
_OFFICIAL_ID = re.compile(rf"({'|'.join(DOMAINS)})_\d+", re.IGNORECASE)


def load_named(name: str) -> QuestionSet | None:
    """A built-in set. Unlike `load_questions`, it never opens a path, so a name from a log is safe here."""
    if found := _SHUFFLED_NAME.fullmatch(name):
        plain = load_named(found[1])
        return None if plain is None else shuffled(plain, int(found[2]))
    if name.lower() == "official":
        return load_official()
    if seed_and_depth := worked.parse_set_name(name):
        return _worked(*seed_and_depth)
    found = _FRESH_NAME.fullmatch(name)
    return _fresh(int(found[1] or 0)) if found else None


def set_name_for(question_id: str) -> str | None:
    """The built-in set that an id of this form belongs to."""
    if found := _FRESH_ID.match(question_id):
        return f"fresh:{found[2]}" if int(found[1]) == fresh.VERSION else None
    return "official" if _OFFICIAL_ID.fullmatch(question_id) else worked.set_name_for(question_id)


@lru_cache(maxsize=8)
def _fresh(seed: int) -> QuestionSet:
    if seed == 0:
        return QuestionSet("fresh", from_json(data_path("fresh.json").read_bytes()))
    return QuestionSet(f"fresh:{seed}", fresh.generate(seed))


@lru_cache(maxsize=4)
def _worked(seed: int, depth: int | None) -> QuestionSet:
    return QuestionSet(worked.set_name(seed, depth), worked.generate(seed, depth))


def recognised_copy(own: QuestionSet) -> QuestionSet:
    """A whole copy of a built-in set is that set, so runs on either can be compared."""
    if own.sha256 == SOURCE["content_sha256"]:
        is_plain = not any(question.arguments or question.depth for question in own)
        return QuestionSet("official" if is_plain else CUSTOM, own, SOURCE["sha256"], notes=own.notes)
    name = set_name_for(own[0].id)
    built_in = load_named(name) if name and name != "official" else None
    if built_in and built_in.sha256 == own.sha256 and all(map(_is_same, own, built_in)):
        return built_in
    return own


def recognised_rows(own: QuestionSet) -> QuestionSet:
    """Rows of one built-in set, in any order, are a part of that set."""
    if (copy := recognised_copy(own)) is not own:
        return copy
    name, *other_names = {set_name_for(question.id) for question in own}
    if name is None or other_names:
        return own
    try:
        built_in = load_named(name)
    except DownloadError:
        return _not_recognised(own, name, "that set could not be downloaded to compare them")
    if built_in is None:
        return own
    if own[0].answers:
        built_in = without_options(built_in)
    if changed := [q.id for q in own if q.id not in built_in.by_id or not _is_same(q, built_in.by_id[q.id])]:
        return _not_recognised(own, name, f"these differ from that set's: {some_of(changed)}")
    return built_in.part(own.by_id)


def _is_same(own: Question, built_in: Question) -> bool:
    """A field that the user's row leaves out is no difference."""
    return (
        (own.question, own.options, own.correct) == (built_in.question, built_in.options, built_in.correct)
        and (own.answers, own.wrong_answers) == (built_in.answers, built_in.wrong_answers)
        and not (own.context or own.system or own.history)
        and own.domain in (DEFAULT_DOMAIN, built_in.domain)
        and own.difficulty in (DEFAULT_DIFFICULTY, built_in.difficulty)
        and own.family in (own.question.lower(), built_in.family)
        and own.depth in (None, built_in.depth)
        and own.arguments in ((), built_in.arguments)
    )


def _not_recognised(own: QuestionSet, name: str, why: str) -> QuestionSet:
    note = f"The questions have ids of the {name} set, but count as a set of your own, because {why}."
    return QuestionSet(own.name, own, notes=[*own.notes, note])
