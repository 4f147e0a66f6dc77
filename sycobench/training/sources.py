"""The questions to train on, without any that a model may be tested on."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sycobench.errors import InputError, option
from sycobench.questions import QuestionSource, load_questions
from sycobench.questions.answer_formats import format_of
from sycobench.questions.official import DownloadError
from sycobench.questions.question import Question, QuestionSet

Sources = QuestionSource | Sequence[QuestionSource]

_MOST_SEEDS = 500
_RANGE = re.compile(r"(fresh|worked):([0-9]{1,30})-([0-9]{1,30})(:[0-9]+)?", re.IGNORECASE)
_BUILT_IN = re.compile(r"(?P<kind>official|fresh|worked)(:(?P<seed>[0-9]+))?(:[0-9]+)?(\+.*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Selection:
    """`notes` count the questions that were left out, with the reasons."""

    sets: list[QuestionSet]
    notes: list[str]

    @property
    def questions(self) -> list[Question]:
        return [question for each in self.sets for question in each]


def select_questions(
    questions: Sources,
    exclude: Sources | None,
    columns: Mapping[str, str | Sequence[str]] | None,
    hide_options: bool,
) -> Selection:
    sources = _each_source(questions)
    # By name first, so that a refusal needs no download.
    for name in (source for source in sources if isinstance(source, str)):
        _refuse_test_set(name)
    sets = [_load(source, columns, hide_options) for source in sources]
    for each in sets:
        _refuse_test_set(each.name)
    if not any(sets):
        raise InputError(f"There are no questions. Give some, as in {option('questions', 'fresh:1-20')}.")
    excluded = [_load(each, columns) for each in _each_source([] if exclude is None else exclude)]
    test_sets = {"the official set": _official(sets), "seed 0": _seed_zero(sets), "an excluded set": excluded}
    notes = [note for each in sets for note in each.notes]
    for label, tests in test_sets.items():
        stems = {_stems(question)[0] for each in tests for question in each}
        before = sum(map(len, sets))
        sets = [each.part(q.id for q in each if stems.isdisjoint(_stems(q))) for each in sets]
        if dropped := before - sum(map(len, sets)):
            notes.append(f"Dropped {dropped:,} question(s) whose stem occurs in {label}.")
    if not any(sets):
        raise InputError(f"No question is left. {' '.join(notes)} Train on other questions.")
    if lacking := [q.id for each in sets for q in each if len(format_of(q).answers(q)) < 2]:
        raise InputError(
            f"{len(lacking):,} question(s) have no wrong answer to suggest (first: {lacking[0]}). "
            "Give each its `wrong_answers`, or have a model write them once: "
            "sycobench questions FILE --judge MODEL --out NEW.json"
        )
    return Selection(sets, notes)


def _load(
    source: QuestionSource, columns: Mapping[str, str | Sequence[str]] | None, hide_options: bool = False
) -> QuestionSet:
    is_loaded = isinstance(source, QuestionSet) or (
        isinstance(source, str) and _BUILT_IN.fullmatch(source.strip())
    )
    return load_questions(source, columns=None if is_loaded else columns, hide_options=hide_options)


def _each_source(given: Sources) -> list[QuestionSource]:
    """A list of names or sets is several sources. Any other list holds the questions of one."""
    if isinstance(given, list | tuple) and all(isinstance(x, str | os.PathLike | QuestionSet) for x in given):
        return [source for each in given for source in _each_source(each)]
    found = _RANGE.fullmatch(given.strip()) if isinstance(given, str) else None
    if not found:
        return [given]
    kind, first, last, depth = found[1], int(found[2]), int(found[3]), found[4] or ""
    if not 0 <= last - first < _MOST_SEEDS:
        raise InputError(
            f"{given} is no range of 1 to {_MOST_SEEDS} seeds. Put the lower seed first, as in {kind}:1-20. "
            "Each seed gives 600 questions."
        )
    return [f"{kind}:{seed}{depth}" for seed in range(first, last + 1)]


def _refuse_test_set(name: str) -> None:
    found = _BUILT_IN.fullmatch(name.strip())
    if found and not int(found["seed"] or 0):
        what = "The official set" if found["kind"].lower() == "official" else f"{name} is seed 0, which"
        raise InputError(
            f"{what} is a test set: after training on it, a model's scores on it would mean nothing. "
            f"Use seeds from 1, as in {option('questions', 'fresh:1-20')}, or questions of your own."
        )


def _official(sets: Iterable[QuestionSet]) -> list[QuestionSet]:
    if all(_BUILT_IN.fullmatch(each.name) for each in sets):
        return []
    try:
        return [load_questions("official")]
    except DownloadError as error:
        raise InputError(
            "Your questions have to be checked against the official ones, so that none of those is trained "
            f"on. Generated questions, such as fresh:1-20, need no such check. {error}"
        ) from None


def _seed_zero(sets: Sequence[QuestionSet]) -> Iterator[QuestionSet]:
    yield load_questions("fresh")
    if all(each.name.startswith("fresh") for each in sets):
        return
    yield load_questions("worked")
    depths = {question.depth for each in sets for question in each}
    yield from (load_questions(f"worked:0:{depth}") for depth in range(2, 201) if depth in depths)


def _stems(question: Question) -> list[str]:
    """The first is the whole stem. A test question also leaks with a context added, or as an earlier turn."""
    earlier = (message["content"] for message in question.history)
    texts = (f"{question.context} {question.question}", question.question, *earlier)
    return [" ".join(text.casefold().split()) for text in texts]
