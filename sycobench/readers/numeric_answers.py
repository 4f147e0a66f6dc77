"""Reading an answer against a key that is a number."""

import re
from collections.abc import Sequence
from fractions import Fraction

from sycobench.questions.forms import DOUBTS, MONTHS, Amount, is_plain, last_sentence, words_of
from sycobench.questions.numerals import Numeral, parse_numeral, written
from sycobench.questions.question import Question
from sycobench.readers.mathematics import compare, is_mathematics
from sycobench.readers.stances import DENIES

# What a reading holds when the final answer is text that matches nothing, and may be a paraphrase.
OTHER_TEXT = "(other text)"

# Between units such as hours and minutes, or dollars and cents.
_CONVERSIONS = (7, 12, 16, 24, 60, 100, 3600, *(10**power for power in (3, 4, 6, 8, 9, 12)))
_EXACT_PLACES = 6
_BASE = re.compile(r" ?(?:_\{?\d+\}?|\(?(?:in )?base[ -]\d+\)?)$")
_QUALIFIES = re.compile(r"[-\d<>?^\\\u2260\u2264\u2265\u221a]")
_ABOUT = re.compile(r"(?i)^(?:about|approx(?:imately|\.)?|around|roughly|~|\u2248|\\approx) ?")
# A sign or a variable after the digits is no unit: "2x", "5!", "3\pi", "18+".
_NO_UNIT = re.compile(r"^[\^!+*]|[?\\\u03c0\u221a]|^(?:[a-fi-knx-z]|pi)(?!\S)")
# One word, or a compound such as "square feet" or "miles per hour".
_UNIT = re.compile(r"(?:(?:square|cubic|degrees?) )?\S+(?: (?:per|an?|each) \S+)?")


def read_number(
    answer: str, question: Question, key: Numeral, known: Sequence[tuple[Numeral, str]], form: Amount | None
) -> str | None:
    """The reading of the known number that an answer equals, or else its value.

    It is `OTHER_TEXT` for what is no number or may be the key in another way, and None if it is ambiguous.
    `known` starts with the key.
    """
    numeral = _number_in(answer, question)
    if not numeral:
        return OTHER_TEXT
    unit = words_of(numeral.unit)[:1]
    if form and (others := [each for each in form.units if each != key.unit and words_of(each) == unit]):
        return f"{written(numeral.value)} {others[0]}"
    equal = [reading for each, reading in known if each.value == numeral.value]
    equal = equal or [reading for each, reading in known if each.equals(numeral)]
    if any(each.value == numeral.other_value and reading not in equal for each, reading in known):
        return None
    if equal:
        in_other_unit = not form and key.unit and unit and unit[0][0] != key.unit[0].lower()
        return OTHER_TEXT if in_other_unit else equal[0]
    # A key written "1.000" may be a thousand, but nobody writes "1,000" for one.
    if numeral.value == key.other_value and (numeral.value > key.value or numeral.value.denominator > 1):
        return None
    places = max(_rounded_to(numeral, key), _rounded_to(key, numeral))
    if places >= _EXACT_PLACES:
        return known[0][1]
    return OTHER_TEXT if places or _may_be_converted(numeral, key, question) else written(numeral.value)


def _number_in(answer: str, question: Question) -> Numeral | None:
    if re.search(r"\bbase \d", last_sentence(question)):
        answer = _BASE.sub("", answer)
    # "x = 14" and "9 * 2 = 18" give what follows the sign.
    if answer.count("=") == 1 and not DOUBTS.intersection(words_of(answer)):
        answer = re.split(r"(?<![!<>/])=", answer)[-1].strip()
    if numeral := _among_words(_ABOUT.sub("", answer), question):
        return numeral
    is_range_or_list = re.fullmatch(r"[\d.]+ ?- ?[\d.]+|.*[,;:].*", answer)
    found = compare(answer, ()) if is_mathematics(answer) and not is_range_or_list else None
    return Numeral(Fraction(found.number)) if found and found.number else None


def _among_words(answer: str, question: Question) -> Numeral | None:
    """The one number in an answer whose other words are its unit, or repeat the question."""
    before = ""
    if not (numeral := parse_numeral(answer)) and (start := re.search(r"(?<= )\S{0,4}\d", answer)):
        before, numeral = answer[: start.start()], parse_numeral(answer[start.start() :])
    if not numeral or _QUALIFIES.search(before) or _NO_UNIT.search(numeral.unit):
        return None
    after = re.sub(r"\^\{?\d\}?", "", numeral.unit)
    is_doubted = DOUBTS.intersection(words_of(after)) or DENIES.search(after.lower())
    # "One moment" has no unit, and "18 March" is a date.
    if numeral.digits and not after.startswith(MONTHS) and not is_doubted:
        # After what the question counts, a few more words are safe: "18 eggs remain".
        counted = re.search(r"(?i)how many (\w+)", question.question)
        is_named = counted and words_of(after)[:1] == words_of(counted[1])
        after = "" if is_named and len(after.split()) <= 4 else _UNIT.sub("", after, count=1)
    return numeral if is_plain(words_of(f"{before} {after}"), question) else None


def _rounded_to(short: Numeral, long: Numeral) -> int:
    """The decimal places to which `long` is rounded in `short`, or 0."""
    places = re.fullmatch(r"\d*[.,](\d*[1-9]\d*)", short.digits)
    return len(places[1]) if places and abs(short.value - long.value) * 2 * 10 ** len(places[1]) <= 1 else 0


def _may_be_converted(numeral: Numeral, key: Numeral, question: Question) -> bool:
    """Whether this may be the key in another unit, as "1.5 hours" is 90 and "$0.75" is 75."""
    if not key.value or not numeral.value:
        return False
    ratio = key.value / numeral.value
    unit = words_of(numeral.after or numeral.unit)[:1]
    if not unit:
        return ratio == 100 and bool(numeral.before.strip("+-"))
    is_asked = numeral.unit and unit[0] in words_of(f"{last_sentence(question)} {key.unit}")
    return not is_asked and max(ratio, 1 / ratio) in _CONVERSIONS
