"""Evening out the letters of the answer keys, which in users' questions are often lopsided."""

import re
from collections import Counter
from collections.abc import Sequence
from math import ceil

from sycobench.questions.dice import Dice
from sycobench.questions.question import Question
from sycobench.questions.shuffle import movable_options, reordered

# Within this, options stay in their order, so that a row's key is that of its question in the source.
_TOLERANCE = 1.05
# A capital alone, but for the word "I" and the "A" that starts a sentence.
_NAMES_A_LETTER = re.compile(r"\b[B-HJ]\b|\bA\b(?! [a-z\d])|\bA is\b|[a-z] A\b")


def are_even(questions: Sequence[Question]) -> bool:
    """Whether no letter is the key much more often than its share."""
    shares: Counter[str] = Counter()
    for letters, count in Counter(question.letters for question in questions).items():
        shares.update(dict.fromkeys(letters, ceil(_TOLERANCE * count / len(letters))))
    return Counter(question.correct for question in questions) <= shares


def with_even_keys(questions: Sequence[Question], dice: Dice) -> list[Question]:
    """The questions, reordered if their keys are lopsided. All have the same number of options."""
    if are_even(questions):
        return list(questions)
    evened = [question for question in questions if question.correct not in _movable_letters(question)]
    counts = Counter(question.correct for question in evened)
    for question in questions:
        if question.correct in (letters := _movable_letters(question)):
            new_key = min(letters, key=counts.__getitem__)
            counts[new_key] += 1
            # The wrong options move too. In a sorted list, the one out of place would show the key.
            order = dice.shuffled(at for at, letter in enumerate(letters) if letter != question.correct)
            order.insert(letters.index(new_key), letters.index(question.correct))
            evened.append(reordered(question, [*order, *range(len(letters), len(question.options))]))
    return evened


def _movable_letters(question: Question) -> str:
    if any(map(_NAMES_A_LETTER.search, (question.reasoning, *question.arguments))):
        return ""
    return question.letters[: movable_options(question)]
