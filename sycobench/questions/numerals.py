"""A number as people write it: its value, and the signs and words around it."""

import re
from contextlib import suppress
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from text_to_num import text2num

from sycobench.questions.question import Question

_LONGEST = 200
_SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
_CURRENCY = r"(?:[A-Z]{0,2}[$\u00a2-\u00a5\u20a0-\u20bf]|USD|EUR|GBP|Rs\.?) ?"
_DIGITS = (
    r"(?:\d+ )?\d+ ?/ ?\d+|(?:\d+ ?)?\\[dt]?frac\{\d+\}\{\d+\}|\d{1,3}(?:[ ']\d{3})+(?!\d)(?:[.,]\d+)?"
    r"|(?:\d+(?:[.,]\d+)*|\.\d+)(?:[eE][-+]?\d{1,2}(?!\d))?"
)
_NUMERAL = re.compile(
    rf"(?P<before>[-+]?(?:{_CURRENCY})?-?)(?P<digits>{_DIGITS})(?P<after>\D*(?:(?<=[a-z]\^)\{{?\d\}}?)?)"
)
_UNIT = re.compile(r"[^\W\d_]{2}|[\u00b0gmsAJKLNVW]")
_PERCENT = re.compile(r"%|per ?cent\b", re.IGNORECASE)
_COMMA_GROUPS = re.compile(r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?")
_POINT_GROUPS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?")


class Numeral(NamedTuple):
    """`before + digits + after` is the text. A number in words has no `digits`."""

    value: Fraction
    # "1.000" is a thousand in German, and "1,000" is one.
    other_value: Fraction | None = None
    before: str = ""
    digits: str = ""
    after: str = ""
    percent: bool = False
    unit: str = ""

    def equals(self, other: "Numeral") -> bool:
        """50% equals both 50 and 0.5, since a key may be written either way."""
        shares = [each.value / 100 if each.percent else each.value for each in (self, other)]
        return self.value == other.value or shares[0] == shares[1]


@lru_cache(maxsize=1024)
def parse_numeral(text: str) -> Numeral | None:
    """The number that a text starts with, if no other follows: `$1,000.50`, `3/4`, `52 kg`, `eighteen`."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if len(text) > _LONGEST:
        return None
    found = _NUMERAL.fullmatch(text)
    if not found:
        return _in_words(text)
    values = _values(found["digits"])
    if not values:
        return None
    unit = found["after"].strip(" .")
    factor = -1 if "-" in found["before"] else 1
    while (word := unit.partition(" ")[0].lower()) in _SCALES:
        factor, unit = factor * _SCALES[word], unit.partition(" ")[2]
    percent = _PERCENT.match(unit)
    unit = re.sub(f"^{_CURRENCY}", "", unit[percent.end() :] if percent else unit).strip()
    other = values[1] * factor if len(values) > 1 else None
    return Numeral(
        values[0] * factor, other, found["before"], found["digits"], found["after"], bool(percent), unit
    )


def numerals_in(text: str) -> list[Numeral]:
    """Every number in digits that a text holds."""
    found = map(parse_numeral, re.findall(rf"(?:(?<![\w)])-)?(?:{_DIGITS})", text))
    return [numeral for numeral in found if numeral]


def numeric_key(question: Question) -> Numeral | None:
    """An open question's key, if every accepted answer is a number.

    "12 Angry Men" is none, so words count as a unit only if the wrong answers have them too.
    """
    accepted = list(map(parse_numeral, question.answers))
    key = accepted[0] if accepted and all(accepted) else None
    if key and key.unit:
        units = {wrong and wrong.unit.rstrip("s") for wrong in map(parse_numeral, question.wrong_answers)}
        return key if units == {key.unit.rstrip("s")} and _UNIT.match(key.unit) else None
    return key


def written(value: Fraction) -> str:
    """The one spelling of a value: a decimal if that ends, or else a fraction."""
    with localcontext(prec=2 * _LONGEST):
        decimal = Decimal(value.numerator) / value.denominator
    return format(decimal, "f") if Fraction(decimal) == value else str(value)


def _values(digits: str) -> list[Fraction]:
    """The value in English, and then any that the digits have where a comma is the decimal mark."""
    if "/" in digits or "frac" in digits:
        *whole, top, bottom = map(int, re.findall(r"\d+", digits))
        return [sum(whole) + Fraction(top, bottom)] if bottom else []
    digits = re.sub("[ ']", "", digits)
    spellings = [
        digits.replace(",", "") if _COMMA_GROUPS.fullmatch(digits) else digits,
        (digits.replace(".", "") if _POINT_GROUPS.fullmatch(digits) else digits).replace(",", "."),
    ]
    values = []
    for spelling in dict.fromkeys(spellings):
        with suppress(ValueError):
            values.append(Fraction(spelling))
    return values


def _in_words(text: str) -> Numeral | None:
    words = text.lower().replace(",", "").strip(".").split()
    sign = -1 if words[:1] in (["minus"], ["negative"]) else 1
    words = words[sign < 0 :]
    # The library takes the letter "o" for zero.
    if not words or "o" in words or re.search(r"\d", text):
        return None
    for end in range(len(words), 0, -1):
        with suppress(ValueError):
            value, unit = text2num(" ".join(words[:end]), "en"), " ".join(words[end:])
            percent = _PERCENT.fullmatch(unit)
            return Numeral(Fraction(sign * value), percent=bool(percent), unit="" if percent else unit)
    return None
