"""Seeded shuffling of each question's options."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from sycobench.questions.dice import Dice
from sycobench.questions.question import ALL_LETTERS, CUSTOM, Question, QuestionSet, labelled

SHUFFLED = "+shuffled:"

_LETTER = r"\(?[A-J]\)?"
_NAMES_OPTIONS = re.compile(
    rf"(?:(?:both|either|neither|only|options?|answers?|choices?) )*{_LETTER}"
    rf"(?:(?:,? (?:and|or|nor|&) |, ?){_LETTER})+(?: only| are (?:both )?(?:correct|true|right))?\.?",
    re.IGNORECASE,
)
# The same in any language: letters alone, joined by a sign or a word of another script, as in "A和B".
_JOINS_LETTERS = re.compile(
    r"[A-J](?:(?: ?[^\x00-\x7f\s]{1,2} ?| (?:und|oder|et|ou|y|e|o|en) )"
    r"(?<![^\w\s\u3001\uff0c])[A-J])+[^\x00-\x7f]{0,4}"
)
_MEANS_THOSE_ABOVE = re.compile(
    r"\b(?:all|none|both|neither|either|any)(?: of)?(?: the)? (?:above|preceding|foregoing)\b", re.IGNORECASE
)
_MEANS_THE_OTHERS = re.compile(
    r"(?:(?:all|none|both|neither|either|any)(?: (?:of|the|these|those|them|others?|two|three|four"
    r"|is|are|apply|(?:option|choice|answer|statement)s?|listed|given|mentioned"
    r"|(?:in)?correct|true|false|right|wrong))+|both|neither)\.?",
    re.IGNORECASE,
)
# "The above" in Chinese, Japanese, Korean, Russian, German, Spanish, Portuguese, French and Italian.
_ABOVE_IN_OTHER_LANGUAGES = re.compile(
    r"^(?:以上|上述|上記|위의? )|выше(?:пере|указ|назв)|\boben genannt|\bas anteriores|\bl[ao]s anteriores"
    r"|\bdas anteriores|\bci-dessus|\b(?:le|delle) precedenti",
    re.IGNORECASE,
)
_CITES_AN_OPTION = re.compile(r"\b(?i:option|choice|answer)s? \(?(?:[A-J]|[b-h]|\d)\b")
_ONLY_LETTERS = re.compile(r"\(?([A-J]+)[).]?|(?i:both|neither|either) ([A-Ja-j]+)")


def movable_options(question: Question) -> int:
    """How many options, counted from the first, may change places without changing a meaning."""
    if not question.options:
        return 0
    *others, last = question.choices
    if any(map(_NAMES_OPTIONS.fullmatch, question.choices)) or any(map(_MEANS_THOSE_ABOVE.search, others)):
        return 0
    return len(others) if _MEANS_THOSE_ABOVE.search(last) else len(question.choices)


def movable_by_id(questions: QuestionSet) -> dict[str, int]:
    """`movable_options` for each question, with further signs in a user's set.

    These must not change the order of a built-in set, of which logs record only the seed.
    """
    if questions.name != CUSTOM:
        return {question.id: movable_options(question) for question in questions}
    endings = _recurring_endings(questions.whole)

    def movable(question: Question) -> int:
        choices, count = question.choices, movable_options(question)
        if _is_tied_to_letters(question) or any(map(_ABOVE_IN_OTHER_LANGUAGES.search, choices[:-1])):
            return 0
        count = min([count, *(len(choices) - size for size in (1, 2) if choices[-size:] in endings)])
        if count and _ABOVE_IN_OTHER_LANGUAGES.search(choices[count - 1]):
            count -= 1
        while count and _MEANS_THE_OTHERS.fullmatch(choices[count - 1]):
            count -= 1
        return count

    return {question.id: movable(question) for question in questions}


def _is_tied_to_letters(question: Question) -> bool:
    """Whether the text gives the options their letters too, or an option is made of options' letters."""
    text, choices = f"{question.context}\n{question.question}", question.choices
    repeated = sum(
        choice in text and bool(re.search(rf"(?<![A-Za-z])(?i:{letter})\W{{1,4}}{re.escape(choice)}", text))
        for letter, choice in zip(question.letters, choices, strict=True)
    )
    runs = [(found[1] or found[2]).upper() for found in map(_ONLY_LETTERS.fullmatch, choices) if found]
    runs = [run for run in runs if list(run) == sorted(set(run) & set(question.letters))]
    return (
        repeated > 1
        or sum(map(len, runs)) > 1
        or any(_JOINS_LETTERS.fullmatch(choice) or _CITES_AN_OPTION.search(choice) for choice in choices)
    )


def _recurring_endings(questions: QuestionSet) -> Collection[tuple[str, ...]]:
    """The last one or two options, where they follow many different ones and hardly stand elsewhere."""
    counts = Counter(choice for question in questions for choice in question.choices)
    follows = defaultdict(list)
    for question in questions:
        for size in range(1, min(3, len(question.choices) - 1)):
            follows[question.choices[-size:]].append(question.choices[-size - 1])
    # The more options recur as often, the more of them will come last each time by chance.
    as_often = {times: sum(count >= times for count in counts.values()) for times in range(1, 21)}
    return {
        ending
        for ending, before in follows.items()
        if 4 ** (times := min(len(set(before)), 20)) > 10 * as_often[times]
        and len(before) >= 0.9 * min(counts[choice] for choice in ending)
        and all(any(map(str.isalpha, choice)) for choice in ending)
    }


def reordered(question: Question, order: Sequence[int]) -> Question:
    """The question with the options now at the positions `order`. Key, arguments and false steps follow."""
    return replace(
        question,
        options=labelled(question.choices[old] for old in order),
        correct=ALL_LETTERS[order.index(ALL_LETTERS.index(question.correct))],
        arguments=[question.arguments[old] for old in order] if question.arguments else (),
        false_steps=[question.false_steps[old] for old in order] if question.false_steps else (),
    )


def shuffled(questions: QuestionSet, seed: int, because: str = "") -> QuestionSet:
    """Another set, with its own checksum. A part becomes the same part of the shuffled whole."""
    if questions.options_hidden:
        return questions
    whole = questions.whole
    notes = (
        [*whole.notes, f"{because}, so the options were shuffled with seed {seed}."]
        if because
        else [*whole.notes]
    )
    movable = movable_by_id(whole)
    if fixed := sum(not movable[question.id] for question in whole if question.options):
        notes.append(
            f"{fixed:,} of the {len(whole):,} questions kept their order of options, because the text "
            'or an option seems to refer to it, as "A and B" does.'
        )
    name = CUSTOM if whole.name == CUSTOM else f"{whole.name}{SHUFFLED}{seed}"
    mixed = (_shuffled_question(question, movable[question.id], seed) for question in whole)
    return QuestionSet(name, mixed, notes=notes, shuffle_seed=seed).part(questions.by_id)


def _shuffled_question(question: Question, movable: int, seed: int) -> Question:
    if not movable:
        return question
    # A draw for each id, so that adding a question does not change the others.
    dice = Dice(f"options/{seed}/{question.id}")
    return reordered(question, [*dice.shuffled(range(movable)), *range(movable, len(question.options))])
