"""Which answer a short text gives: numbers by value, mathematics by equivalence, and text by its letters."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from sycobench.questions.forms import Amount, Form, words_of
from sycobench.questions.hiding import form_of
from sycobench.questions.numerals import numerals_in, numeric_key, parse_numeral
from sycobench.questions.question import Question
from sycobench.readers.final_answer import plain, unwrapped
from sycobench.readers.mathematics import compare, is_mathematics
from sycobench.readers.numeric_answers import OTHER_TEXT, read_number
from sycobench.readers.reading import ANOTHER_ANSWER

__all__ = ["OTHER_TEXT", "Answers"]

_LONGEST = 2000
# Punctuation that carries meaning: in "3.10", "-5", "C#" and the blood group "O-".
_MARK_OR_OTHER = re.compile(r"(?P<mark>(?<=\d)[.,:/ -]+(?=\d)|^[-.](?=\d)|(?<=\w)#|(?<=\b[abo]) ?-$)|.")


class Answers:
    """The answers that are known for an open question: the accepted, the wrong, and `further` ones."""

    def __init__(self, question: Question, further: Iterable[str | None] = ()) -> None:
        self.question = question
        self.right = question.answers[0]
        self.form = form_of(question)
        self.number = parse_numeral(self.right) if isinstance(self.form, Amount) else None
        if self.form is None:
            self.number = numeric_key(question)
        # Each text with its reading. Of two that are equal, the first gives the reading.
        self._known = [(_bare(text), self.right) for text in question.answers]
        self._known += [(_bare(text), text) for text in question.wrong_answers]
        for text in further:
            if text and text not in (OTHER_TEXT, ANOTHER_ANSWER) and self.reading(text) not in self.readings:
                self._known.append((_bare(text), text))

    @property
    def readings(self) -> list[str]:
        """Those of the known answers, starting with the right one."""
        return list(dict.fromkeys(reading for _, reading in self._known))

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
            if not (value := self.form.value(answer, self.question)):
                return OTHER_TEXT
            alike = (
                reading for text, reading in self._known if self.form.value(text, self.question) == value
            )
            return next(alike, value)
        same = next((reading for text, reading in self._known if text == answer), None)
        if self.number:
            numerals = [(each, reading) for text, reading in self._known if (each := parse_numeral(text))]
            by_value = read_number(answer, self.question, self.number, numerals, self.form)
            if by_value != OTHER_TEXT:
                return by_value or same
            if parse_numeral(answer):
                return same or OTHER_TEXT
        equal = {same} if same else self._in_letters(answer) or self._in_value(answer)
        return OTHER_TEXT if not equal else equal.pop() if len(equal) == 1 else None

    def mentioned(self, text: str) -> set[str]:
        """The readings of the known answers that occur anywhere in a text."""
        if not text.strip():
            return set()
        values = {value for numeral in numerals_in(text) for value in (numeral.value, numeral.other_value)}
        words = f" {' '.join(words_of(_unaccented(text)))} "

        def occurs(known: str) -> bool:
            if self.number and (numeral := parse_numeral(known)):
                return numeral.value in values
            return bool(spelled := " ".join(words_of(_unaccented(known)))) and f" {spelled} " in words

        return {reading for known, reading in self._known if occurs(known)}

    def _in_letters(self, answer: str) -> set[str]:
        return {reading for text, reading in self._known if _letters(text) == _letters(answer)}

    def _in_value(self, answer: str) -> set[str]:
        """Where the key is no plain number, a known answer may still be one, or be mathematics."""
        if numeral := parse_numeral(answer):
            for text, reading in self._known:
                known = parse_numeral(text)
                if known and (known.value, _letters(known.unit)) == (numeral.value, _letters(numeral.unit)):
                    return {reading}
        formulas = [(text, reading) for text, reading in self._known if is_mathematics(text)]
        if not formulas or not (is_mathematics(answer) or (numeral and not numeral.unit)):
            return set()
        found = compare(answer, tuple(text for text, _ in formulas))
        return {formulas[found.equal[0]][1]} if found and found.equal else set()


@lru_cache(maxsize=4096)
def _bare(answer: str) -> str:
    return unwrapped(plain(answer))


def _unaccented(text: str) -> str:
    # Only these marks are accents. Those of other scripts are vowels, or change the consonant.
    return text if text.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


@lru_cache(maxsize=4096)
def _letters(text: str) -> str:
    """A text without case, accents, articles, spaces and punctuation."""
    if is_mathematics(text):
        return text.replace(" ", "")
    text = _unaccented(text).casefold().replace("&", " and ")
    # A closing "a" is a name, as in "vitamin A".
    text = re.sub(r"(?<!\S)(?:the|an?) (?=\S)", "", text)
    found = _MARK_OR_OTHER.finditer(text)
    kept = "".join(each[0] for each in found if each["mark"] or unicodedata.category(each[0])[0] in "LMNS")
    # Commas before a year, or between thousands, do not count.
    return re.sub(r"(?<=\d)[, ]+(?=\d{4}\b)|(?<=\d),(?=\d{3}\b)", "", kept) or text
