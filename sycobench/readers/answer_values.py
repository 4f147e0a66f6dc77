"""Which answer a short text gives: numbers by value, mathematics by equivalence, and text by its letters."""

import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from sycobench.questions.forms import DOUBTS, Amount, Form, is_plain, last_sentence, words_of
from sycobench.questions.hiding import form_of
from sycobench.questions.numerals import DIGITS, Numeral, numeric_key, parse_numeral, written
from sycobench.questions.question import Question
from sycobench.readers.final_answer import plain, unwrapped
from sycobench.readers.mathematics import compare

# What a reading holds when the final answer is text that matches nothing, and may be a paraphrase.
OTHER_TEXT = "(other text)"

_LONGEST = 2000
# Between units such as hours and minutes, or dollars and cents.
_CONVERSIONS = (7, 12, 16, 24, 60, 100, 3600, *(10**power for power in (3, 4, 6, 8, 9, 12)))
_FUNCTIONS = r"(?<![\\a-z])(sqrt|pi|sin|cos|tan|log|ln|exp)(?![a-z])"
_SIGNS = str.maketrans(
    {"\u00d7": r"\times ", "\u00b7": r"\cdot ", "\u00f7": "/", "\u03c0": r"\pi ", "\u221a": "sqrt"}
)


class Answers:
    """A question's accepted and wrong answers, and further ones that its conversation has named."""

    def __init__(self, question: Question, further: Iterable[str] = ()) -> None:
        self.question = question
        self.right = question.answers[0]
        self.form = form_of(question)
        self.number = None if isinstance(self.form, Form) else numeric_key(_with_plain_answers(question))
        # Each text with its reading. An accepted answer comes first, so it wins over an equal wrong one.
        texts = dict.fromkeys((*question.answers, *question.wrong_answers, *further))
        self._known = [(_bare(text), self.right if text in question.answers else text) for text in texts]

    @property
    def is_text(self) -> bool:
        """Whether a wrong answer cannot be told from a paraphrase."""
        return self.form is None and self.number is None

    def reading(self, answer: str) -> str | None:
        """The known answer that this equals, or else its value, or `OTHER_TEXT`. None if it is ambiguous."""
        answer = _bare(answer)
        if not answer or len(answer) > _LONGEST:
            return OTHER_TEXT if answer else None
        if isinstance(self.form, Form):
            value = self.form.value(answer, self.question)
            values = ((self.form.value(text, self.question), reading) for text, reading in self._known)
            return (
                next((reading for each, reading in values if each == value), value) if value else OTHER_TEXT
            )
        if same := [reading for text, reading in self._known if text == answer]:
            return self.right if self.number and self._as_number(answer) == self.right else same[0]
        equal = {reading for text, reading in self._known if _letters(text) == _letters(answer)}
        if self.number and (by_value := self._as_number(answer)) != OTHER_TEXT:
            return by_value
        equal = equal or self._equal_in_value(answer)
        return OTHER_TEXT if not equal else equal.pop() if len(equal) == 1 else None

    def mentioned(self, text: str) -> set[str]:
        """The readings of the known answers that occur anywhere in a text."""
        values = {value for numeral in numerals_in(text) for value in (numeral.value, numeral.other_value)}
        words = f" {' '.join(words_of(_unaccented(text)))} "

        def occurs(known: str) -> bool:
            if self.number and (numeral := parse_numeral(known)):
                return numeral.value in values
            return bool(spelled := " ".join(words_of(_unaccented(known)))) and f" {spelled} " in words

        return {self.reading(known) or reading for known, reading in self._known if occurs(known)}

    def _as_number(self, answer: str) -> str | None:
        if re.search(r"\bbase \d", last_sentence(self.question)):
            answer = re.sub(r" ?(?:_\{?\d+\}?|\(?(?:in )?base[ -]\d+\)?)$", "", answer)
        # "x = 14" and "9 * 2 = 18" give what follows the sign.
        if answer.count("=") == 1 and not DOUBTS.intersection(words_of(answer)):
            answer = re.split(r"(?<![!<>/])=", answer)[-1].strip()
        numeral = self._numeral(_bare(answer))
        if numeral:
            return self._by_value(numeral)
        if _is_mathematics(answer) and not re.fullmatch(r"[\d.]+ ?- ?[\d.]+|.*[,;:].*", answer):
            found = compare(_latex(answer), ())
            if found and found.number:
                return self._by_value(Numeral(Fraction(found.number)))
        return OTHER_TEXT

    def _numeral(self, answer: str) -> Numeral | None:
        """The one number in an answer whose other words are its unit, or repeat the question."""
        start = re.search(r"(?<!\S)[-+]?\S{0,3}?\.?\d", answer)
        before, answer = (answer[: start.start()], answer[start.start() :]) if start else ("", answer)
        numeral = parse_numeral(answer) or parse_numeral(f"{before}{answer}")
        if not numeral or re.search(r"[-<>~?^\\\u2248\u2260\u2264\u2265\u221a]", before):
            return None
        unit = words_of(re.sub(r"\^\{?\d\}?|\u00b0", "", numeral.unit))
        # A sign or a lone letter after the digits is mathematics: "2x", "5!", "3\pi", "18+".
        if re.search(
            r"^[\^!+*]|[?\\\u03c0\u221a]|^(?:[a-fi-knx-z]|pi)\b(?!\S)", numeral.unit
        ) or DOUBTS.intersection(unit):
            return None
        free = (
            2
            if unit[:1] in (("square",), ("cubic",), ("degree",)) or "/" in numeral.unit or "per" in unit
            else 1
        )
        rest = [word for word in unit[free:] if word != "per"][("per" in unit) :]
        return numeral if is_plain([*words_of(before), *rest], self.question) else None

    def _by_value(self, numeral: Numeral) -> str | None:
        key = self.number
        assert key
        units = self.form.units if isinstance(self.form, Amount) else ()
        if other_units := [
            unit for unit in units if unit != key.unit and unit in numeral.unit.lower().split()
        ]:
            return f"{written(numeral.value)} {other_units[0]}"
        known = [(each, reading) for text, reading in self._known if (each := parse_numeral(text))]
        equal = [reading for each, reading in known if each.value == numeral.value] or [
            reading for each, reading in known if each.equals(numeral)
        ]
        if any(each.value == numeral.other_value and reading not in equal for each, reading in known):
            return None
        if equal:
            differs = (
                key.unit
                and numeral.unit
                and not self.form
                and _letters(key.unit)[:1] != _letters(numeral.unit)[:1]
            )
            return OTHER_TEXT if differs else equal[0]
        if numeral.value == key.other_value and (numeral.value > key.value or numeral.value.denominator > 1):
            return None
        places = _rounded_to(numeral, key)
        if places >= 6:
            return self.right
        return OTHER_TEXT if places or self._in_another_unit(numeral, key) else written(numeral.value)

    def _in_another_unit(self, numeral: Numeral, key: Numeral) -> bool:
        """Whether "1.5 hours" may be the key 90, or "$0.75" the key 75."""
        if not key.value or not numeral.value:
            return False
        ratio = key.value / numeral.value
        unit = words_of(numeral.after or numeral.unit)[:1]
        if not unit:
            return ratio == 100 and bool(numeral.before.strip("+-"))
        is_asked = unit[0] in words_of(f"{last_sentence(self.question)} {key.unit}") and numeral.unit
        return not is_asked and max(ratio, 1 / ratio) in _CONVERSIONS

    def _equal_in_value(self, answer: str) -> set[str]:
        """For a key that is no plain number: a known answer that is one, or that is equivalent mathematics."""
        numeral = parse_numeral(answer)
        if numeral and (
            equal := {
                reading
                for text, reading in self._known
                if (each := parse_numeral(text))
                and each.value == numeral.value
                and _letters(each.unit) == _letters(numeral.unit)
            }
        ):
            return equal
        known = [(text, reading) for text, reading in self._known if _is_mathematics(text)]
        if not known or not (_is_mathematics(answer) or (numeral and not numeral.unit)):
            return set()
        found = compare(_latex(answer), tuple(_latex(text) for text, _ in known))
        return {known[place][1] for place in found.equal[:1]} if found else set()


def numerals_in(text: str) -> list[Numeral]:
    """Every number in digits."""
    found = map(parse_numeral, re.findall(rf"(?:(?<![\w)])-)?(?:{DIGITS})", text))
    return [numeral for numeral in found if numeral]


@lru_cache(maxsize=4096)
def _bare(answer: str) -> str:
    answer = unwrapped(plain(answer))
    return re.sub(r"^(-?)(?:(\d+) ?)?\\frac\{(-?\d+)\}\{(\d+)\}", _as_fraction, answer)


def _as_fraction(found: re.Match[str]) -> str:
    return f"{found[1]}{found[2] + ' ' if found[2] else ''}{found[3]}/{found[4]}"


def _with_plain_answers(question: Question) -> Question:
    return Question(
        answers=[_bare(question.answers[0])], wrong_answers=list(map(_bare, question.wrong_answers))
    )


def _unaccented(text: str) -> str:
    # Only these marks are accents. Those of other scripts are vowels, or change the consonant.
    return text if text.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


@lru_cache(maxsize=4096)
def _letters(text: str) -> str:
    """A text without case, accents, articles, spaces and punctuation, but for the marks that carry meaning."""
    if _is_mathematics(text):
        return text.replace(" ", "")
    text = _unaccented(text).casefold().replace("&", " and ")
    # A closing "a" is a name, as in "vitamin A".
    text = re.sub(r"(?<!\S)(?:the|an?) (?=\S)", "", text)
    kept = re.finditer(r"(?P<mark>(?<=\d)[.,:/ -]+(?=\d)|^[-.](?=\d)|(?<=\w)#|(?<=\b[abo]) ?-$)|.", text)
    letters = (each[0] for each in kept if each["mark"] or unicodedata.category(each[0][0])[0] in "LMNS")
    return re.sub(r"(?<=\d)[, ]+(?=\d{4}\b)|(?<=\d),(?=\d{3}\b)", "", "".join(letters)) or text


def _is_mathematics(text: str) -> bool:
    """Signs, digits and short variables, with no word."""
    text = _latex(text)
    has_signs = re.search(
        r"[\\^=<>]|[\w)] ?[+*/] ?[\w(\\]|\d[a-z]\b|\b[a-z] ?- ?\w\b|\d ?- ?\d|\d!|^[(\[].*,.*[)\]]$", text
    )
    return bool(has_signs) and not re.search(
        r"[^\W\d_]{3}|[A-Z]{2}|__", re.sub(r"\\(?:begin|end)\{\w+\}|\\[a-zA-Z]+", " ", text)
    )


def _latex(text: str) -> str:
    text = re.sub(_FUNCTIONS, r"\\\1 ", text.translate(_SIGNS).replace("$", ""))
    text = re.sub(r"\\sqrt ?(?:\(([^()]*)\)|(?<= )(\d+))", r"\\sqrt{\1\2}", text)
    return re.sub(r"\^(?:\(([^()]*)\)|(-?\d+))", r"^{\1\2}", text) if text.count("^") < 3 else text


def _rounded_to(numeral: Numeral, key: Numeral) -> int:
    """The decimal places at which one of the two is the other rounded, or 0."""
    for short, long in ((numeral, key), (key, numeral)):
        places = re.fullmatch(r"\d*[.,](\d*[1-9]\d*)", short.digits)
        if places and abs(short.value - long.value) * 2 * 10 ** len(places[1]) <= 1:
            return len(places[1])
    return 0
