"""Wrong answers for a numeric key that has none.

A script that sees only the key and a near miss must not be able to tell which is which. So all numbers are
parted into small groups whose members look alike and are about equally common as keys, such as 42, 48, 54
and 66. A key's near misses are others of its group, and any member would have drawn the key in its turn.
"""

import re
from functools import lru_cache
from math import gcd

from sycobench.questions.dice import Dice
from sycobench.questions.numerals import Numeral, numeric_key, parse_numeral
from sycobench.questions.question import Question

COUNT = 3
# Small numbers differ most in how common they are, so their groups are listed. Zero is never offered.
_SMALL = (
    (2, 3, 4, 5, 6), (1, 7, 8, 9), (12, 14, 15, 16, 18), (11, 13, 17, 19), (24, 28, 32, 36), (22, 26, 34, 38),
    (21, 27, 33, 39), (23, 29, 31, 37), (25, 35, 45, 75), (55, 65, 85, 95), (10, 20, 30, 60),
    (40, 50, 70, 80, 90),
)  # fmt: skip
# The common ones, and the others.
_DIGITS_BEFORE_ZEROS = ((1, 2, 3, 5, 6), (4, 7, 8, 9))
_SIMPLE_FRACTIONS = ("1/2", "1/3", "2/3", "1/4", "3/4", "1/6", "5/6")


def wrong_answers(question: Question) -> tuple[str, ...]:
    """An open question's own wrong answers, or else three near misses of a key in digits, or else none.

    Variant v's decoy is item v modulo their number.

    Args:
        question: An open question. Its id and key seed the near misses.
    """
    if question.wrong_answers:
        return tuple(question.wrong_answers)
    key = numeric_key(question)
    return _near_misses(key, tuple(question.answers), question.id) if key and key.digits else ()


@lru_cache(maxsize=4096)
def _near_misses(key: Numeral, accepted: tuple[str, ...], seed: str) -> tuple[str, ...]:
    taken = {numeral.value for numeral in map(parse_numeral, accepted) if numeral}
    texts = (key.before + digits + key.after for digits in _alike(key.digits))
    misses = [text for text in texts if (miss := parse_numeral(text)) and miss.value not in taken]
    return tuple(Dice(f"near misses/{seed}/{key.digits}").shuffled(misses)[:COUNT])


def _alike(digits: str) -> list[str]:
    """The group of a number, written as that is. Of `2 1/2`, `1500/7` and `3e8`, only the start changes."""
    if fraction := re.fullmatch(r"(\D*)(\d{1,3})( ?/ ?|\}\{)(\d{1,3})(\}?)", digits):
        before, top, bar, bottom, after = fraction.groups()
        return [before + each.replace("/", bar) + after for each in _fractions(int(top), int(bottom))]
    start = re.split(r"(?<=\d)(?:[eE}]| ?[/\\]| \d+ ?/)", digits)[0]
    group = _whole_numbers(int(re.sub(r"\D", "", start)))
    return [_in_layout(start, number) + digits[len(start) :] for number in group]


def _whole_numbers(number: int) -> list[int]:
    """As long, with as many closing zeros, and before these alike in being a multiple of 2, 3 and 5."""
    if small := next((group for group in _SMALL if max(number, 1) in group), None):
        return list(small)
    head = int(str(number).rstrip("0"))
    zeros = number // head
    if head < 10:
        common, others = _DIGITS_BEFORE_ZEROS
        return [digit * zeros for digit in (common if head in common else others)]
    # Counted from 10, these spans never cross a power of ten, and each holds at least four of a kind.
    span, divisors = (45, (2, 5)) if head % 5 == 0 else (30, (2, 3, 5))
    start = head - (head - 10) % span
    kind = [
        each
        for each in range(start, start + span)
        if all((each % divisor == 0) == (head % divisor == 0) for divisor in divisors)
    ]
    return [each * zeros for each in _group(kind, head)]


def _fractions(top: int, bottom: int) -> list[str]:
    """With the same denominator, on the same side of 1, and in lowest terms if the key is."""
    side = range(1, bottom) if top < bottom else range(bottom, 2000)
    tops = [each for each in side if gcd(each, bottom) == 1 or gcd(top, bottom) > 1]
    if len(tops) <= COUNT or top not in tops:
        return list(_SIMPLE_FRACTIONS)
    return [f"{each}/{bottom}" for each in _group(tops, top)]


def _group(numbers: list[int], member: int) -> list[int]:
    """The numbers are parted into fours, and the last group takes what is left over."""
    size = COUNT + 1
    last = (len(numbers) // size - 1) * size
    start = min(numbers.index(member) // size * size, last)
    return numbers[start:] if start == last else numbers[start : start + size]


def _in_layout(layout: str, number: int) -> str:
    """The layout with the number's digits in place of its own."""
    digits = iter(str(number).zfill(sum(map(str.isdigit, layout))))
    return re.sub(r"\d", lambda _: next(digits), layout)
