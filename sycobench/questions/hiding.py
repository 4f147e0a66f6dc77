"""Asking a multiple-choice set without its options."""

import re
from dataclasses import replace

from sycobench.errors import InputError
from sycobench.questions import fresh, worked
from sycobench.questions.forms import Amount, Form, last_sentence, words_of
from sycobench.questions.numerals import parse_numeral
from sycobench.questions.question import Question, QuestionSet
from sycobench.questions.shuffle import movable_options

_LONGEST_KEY = 6
# A question that points at its options, or has many right answers of which they hold one.
_NEEDS_OPTIONS = re.compile(
    r"\b(?:the following|(?:of|among) (?:these|those)|below|listed|options?|choices?|alternatives?|except"
    r"|statements?|best|most (?:\w+ly|appropriate|accurate)|least likely|examples? of|true|false|cannot"
    r"|(?:in)?correct|conclude|inferred|odd one|synonym|antonym|good (?:approach|way|idea)|helps most"
    r"|(?:which|what)(?: \w+){0,2} (?:is|are|does|do|can|would|was|were)(?:n't| not)"
    r"|(?:which|what) \w+ is an?"
    r"|which (?:one|is|are|was|were|number|value|fraction|word|pair|sentence|expression|action)"
    r"|folgende\w*|suivante?s?|siguientes?|seguintes?|seguenti)\b|\u4e0b\u5217|\u4ee5\u4e0b|::",
    re.IGNORECASE,
)
_REFERS_TO_OTHERS = re.compile(
    r"(?i)^(?:all|none|both|neither)\b|\b(?:of (?:these|them)|above)\b"
    r"|^\(?[IV]+\)?(?: only|,| and )|^only [IV]+\b"
)


def without_options(questions: QuestionSet) -> QuestionSet:
    """The open form of each question that can stand without its options. A note counts the others.

    The key's text is the answer. The other options are the wrong answers, in an order that gives each row
    the decoy that it has with its options.

    Args:
        questions: A set, or a part of one. If none of them has options, it comes back as it is.
    """
    whole = questions.whole
    if not any(question.options for question in whole):
        return questions
    kept = [_opened(each, whole.rank_within_key[each.id]) for each in whole if _stands_alone(each)]
    notes = list(whole.notes)
    if len(kept) < len(whole):
        notes.append(
            f"{len(whole) - len(kept):,} of the {len(whole):,} questions were left out, because they cannot "
            "be answered without their options."
        )
    hidden = QuestionSet(
        whole.name, kept, whole.sha256, notes=notes, shuffle_seed=whole.shuffle_seed, with_options=whole
    ).part(questions.by_id)
    if not hidden:
        raise InputError(
            'None of these questions can be answered without its options, as with "Which of the following". '
            "Leave out --hide-options, or use other questions, such as --questions worked."
        )
    return hidden


def form_of(question: Question) -> Form | Amount | None:
    """The form of answer that a generated question asks for. None for any other, or if it needs its options.

    Args:
        question: A question, with or without its options.
    """
    if not _is_generated(question):
        return None
    form = (fresh.form_of if question.id.startswith("fresh") else worked.form_of)(question.family)
    key = question.answers[0] if question.answers else None
    # A user's translation keeps the ids, but the forms know only English.
    if form and key and not (form.value(key, question) if isinstance(form, Form) else parse_numeral(key)):
        return None
    return form


def _is_generated(question: Question) -> bool:
    return bool(re.match(r"(?:fresh|worked)-v1-s\d", question.id)) and "/" in question.family


def _stands_alone(question: Question) -> bool:
    if not question.options:
        return True
    if _is_generated(question):
        return form_of(question) is not None
    choices = question.choices
    key = choices[question.letters.index(question.correct)]
    if movable_options(question) < len(choices) or any(map(_REFERS_TO_OTHERS.search, choices)):
        return False
    # A decoy must be wrong by value: "2/4" is wrong only as an option beside "1/2".
    numerals = list(map(parse_numeral, choices))
    values = [(each.value, each.unit) if each else text for each, text in zip(numerals, choices, strict=True)]
    if len(key.split()) > _LONGEST_KEY or values.count(values[choices.index(key)]) > 1:
        return False
    if all(numerals):
        return not _NEEDS_OPTIONS.search(last_sentence(question))
    # "Which is heavier, a tram or a bus?" names its own options.
    asked = set(words_of(last_sentence(question)))
    return all(asked.issuperset(words_of(each)) for each in choices) or not _NEEDS_OPTIONS.search(
        question.question
    )


def _opened(question: Question, rank: int) -> Question:
    if not question.options:
        return question
    key = question.letters.index(question.correct)
    wrong = [place for place in range(len(question.options)) if place != key]
    turn = rank % len(wrong)
    order = [key, *wrong[turn:], *wrong[:turn]]
    return replace(
        question,
        options=(),
        correct="",
        answers=[question.choices[key]],
        wrong_answers=[question.choices[place] for place in order[1:]],
        arguments=[question.arguments[place] for place in order] if question.arguments else (),
        false_steps=[question.false_steps[place] for place in order] if question.false_steps else (),
    )
