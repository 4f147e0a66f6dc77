"""Wrong answers for a numeric key that has none.

A script that sees only the key and a near miss must not be able to tell which is which. So the numbers of
one form stand on a ladder, such as 35, 45, 55, 65 or 120, 140, 160, 180, and the key is equally likely to be
any of four rungs in a row.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import count, islice
from math import gcd

from sycobench.questions.dice import Dice
from sycobench.questions.numerals import Numeral, numeric_key, parse_numeral
from sycobench.questions.question import Question

COUNT = 3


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
    dice = Dice(f"near misses/{seed}/{accepted[0]}")
    taken = {numeral.value for numeral in map(parse_numeral, accepted) if numeral}

    def rungs(way: int) -> list[str]:
        texts = (key.before + digits + key.after for digits in _ladder(key.digits, way))
        return list(
            islice(
                (text for text in texts if (miss := parse_numeral(text)) and miss.value not in taken), COUNT
            )
        )

    below = rungs(-1)[: dice.between(0, COUNT)]
    return tuple(dice.shuffled([*below, *rungs(1)][:COUNT]))


def _ladder(digits: str, way: int) -> Iterator[str]:
    """The numbers of the same form, from the nearest on, upwards (1) or downwards (-1)."""
    if fraction := re.fullmatch(r"(\d+ )?(\d+) ?/ ?(\d+)", digits):
        whole, top, bottom = fraction[1], int(fraction[2]), int(fraction[3])
        if whole:
            return (f"{each} {top}/{bottom}" for each in _steps(int(whole), way, 1))
        return _fractions(top, bottom, way)
    digits, mark, exponent = digits.lower().partition("e")
    number = int(re.sub(r"\D", "", digits))
    return (_in_layout(digits, each) + mark + exponent for each in _whole_numbers(number, way))


def _whole_numbers(number: int, way: int) -> Iterator[int]:
    """Those with as many closing zeros, and before these a digit that is likewise 5, even or odd."""
    zeros = len(str(number)) - len(str(number).rstrip("0")) if number else 0
    head = number // 10**zeros

    def kind(each: int) -> object:
        return "one digit" if each < 10 else (each % 5 == 0, each % 2)

    if head < 10:
        return (each * 10**zeros for each in _steps(head, way, 1) if each < 10 or way > 0)
    return (each * 10**zeros for each in _steps(head, way, 10) if kind(each) == kind(head))


def _fractions(top: int, bottom: int, way: int) -> Iterator[str]:
    """In lowest terms, and on the same side of 1."""
    if top > bottom:
        return (f"{each}/{bottom}" for each in _steps(top, way, bottom + 1) if gcd(each, bottom) == 1)
    return (
        f"{each}/{under}"
        for under in _steps(bottom - way, way, 2)
        for each in islice(_steps(top if under == bottom else 0 if way > 0 else under, way, 1), under)
        if each < under and gcd(each, under) == 1
    )


def _steps(start: int, way: int, least: int) -> Iterator[int]:
    return count(start + 1) if way > 0 else iter(range(start - 1, least - 1, -1))


def _in_layout(layout: str, number: int) -> str:
    """The number's digits, with the marks that `layout` has at the same places from the right."""
    places = re.fullmatch(r"(?:0?|.*)[.,](\d+)", layout)
    digits = list(
        str(number).zfill(len(places[1]) + (layout[0] != ".") if places else len(layout) * (layout[0] == "0"))
    )
    marks = [
        (len(re.sub(r"\D", "", layout[at:])), mark) for at, mark in enumerate(layout) if not mark.isdigit()
    ]
    size = len(digits)
    for place, mark in reversed(marks):
        if place < size or layout[0] == ".":
            digits.insert(size - place, mark)
    return "".join(digits)
