"""The forms of answer that generated questions ask for: a name, a time, a list, and so on.

Without options, a wrong reply must be told from a paraphrase of the key. A form does that by giving each
value one spelling. It gives None for a text that has a word which it cannot account for.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby

from sycobench.questions.question import Question

MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October",
    "November", "December",
)  # fmt: skip
# A pool that holds every whole number.
INTEGERS = ("0",)

_SPELLINGS = {
    "aluminum": "aluminium", "annex": "annexe", "center": "centre", "disk": "disc", "gray": "grey",
    "harbor": "harbour", "meter": "metre", "neighbor": "neighbour", "sulphur": "sulfur", "theater": "theatre",
}  # fmt: skip


@lru_cache(maxsize=1024)
def words_of(text: str) -> tuple[str, ...]:
    """Words and whole numbers, without case, articles or endings, so that "the watts" is "watt"."""
    text = re.sub(r"\b(north|south)[ -](east|west)", r"\1\2", text.lower())
    text = re.sub(r"'s\b", "", text.replace("n't", " not"))
    found = re.findall(r"(?<!\w)-\d+|\d+|[^\W\d_]+", text)
    words = (_SPELLINGS.get(word, word) for word in found if word not in ("a", "an", "the"))
    return tuple(re.sub(r"(?<=[a-z]{3})(?:ing|ed|(?<=[cs]h)es|(?<!s)s)$", "", word) for word in words)


# Even where the question uses these, an answer that has one may not mean the value that it names.
DOUBTS = frozenset(
    words_of(
        "not no never cannot neither nor or either maybe perhaps possibly probably might could if unless but "
        "except instead than least most over under between before after plus minus times half third quarter "
        "squared cubed you your wrong incorrect false none unknown unsure sure sorry yes okay ok agreed hmm"
    )
)
_FILLERS = frozenset(
    words_of(
        "and is are was were be will would it its he she they his her their there that this one has have had "
        "gets holds in at on of to with from for by as so then now still again finally final end ends up "
        "both respectively exactly total per each facing faces side pointing position order result string "
        "correct right we finish"
    )
)


def is_plain(words: Iterable[str], question: Question) -> bool:
    """Whether these words, left around a value, only repeat the question."""
    known = _FILLERS.union(words_of(question.question), *map(words_of, question.answers))
    return all(word in known and word not in DOUBTS for word in words)


class Form(ABC):
    """A form of answer."""

    @abstractmethod
    def value(self, text: str, question: Question) -> str | None:
        """The one spelling of the value that `text` gives, or None. It has that value itself."""


class Amount:
    """A number, which is read like any numeric key. With another of `units` than the key's, it is wrong."""

    def __init__(self, units: Sequence[str] = ()) -> None:
        self.units = units


class OneOf(Form):
    """One of the options, or another member of a pool that holds them."""

    def __init__(self, *pools: Iterable[str]) -> None:
        self._pools = [_terms(pool) for pool in pools]

    def value(self, text: str, question: Question) -> str | None:
        options = (question.answers[0], *question.wrong_answers)
        # What all options share, such as "in the ... box", is not needed to name one.
        spelled = [words_of(option) for option in options]
        start, end = _shared(spelled), _shared([words[::-1] for words in spelled])
        terms = {
            words[start : len(words) - end]: option for words, option in zip(spelled, options, strict=True)
        }
        pool = next((pool for pool in self._pools if terms.keys() <= pool.keys()), {})
        found, rest = _scan(text, [pool | terms])
        named = {term for _, term in found}
        if len(named) > 1 and "and" not in rest and "," not in text:
            # "Julia was trained by Imran" repeats a name from "Who was trained by Imran?".
            named -= {term for _, term in _scan(last_sentence(question), [pool | terms])[0]}
        return named.pop() if len(named) == 1 and is_plain(rest, question) else None


class Ordered(Form):
    """A row of members of the pools, as long as the key. `unless` matches a row that is given backwards."""

    def __init__(self, *pools: Iterable[str], unless: str = "(?!)") -> None:
        self._pools = [_terms(pool) for pool in pools]
        self._unless = re.compile(unless, re.IGNORECASE | re.DOTALL)

    def value(self, text: str, question: Question) -> str | None:
        found, rest = _scan(text, self._pools)
        length = len(_scan(question.answers[0], self._pools)[0])
        # A model that loses or repeats one of many items has still given a row.
        fits = abs(len(found) - length) <= (length > 4)
        if not fits or self._unless.search(text) or not is_plain(_unnumbered(rest), question):
            return None
        rows = [[term for pool, term in found if pool == number] for number in range(len(self._pools))]
        if len(set(map(len, rows))) == 1:
            return ", ".join(map(" ".join, zip(*rows, strict=True)))
        return ", ".join(term for row in rows for term in row)


class Assigned(Form):
    """A state for each thing that the key names, in any order. Other things may be named too.

    A mapping gives each term's synonyms. If no thing is given the state `default`, those left out have it.
    """

    def __init__(
        self,
        things: Iterable[str] | Mapping[str, Sequence[str]],
        states: Iterable[str] | Mapping[str, Sequence[str]],
        default: str | None = None,
    ) -> None:
        others = {_REST: ("others", "other", "remaining", "both", "all")}
        self._pools = [_terms(things) | _terms(others), _terms(states)]
        self._default = default

    def value(self, text: str, question: Question) -> str | None:
        asked = [term for pool, term in _scan(question.answers[0], self._pools)[0] if pool == 0]
        found, rest = _scan(text, self._pools)
        runs = [(pool, [term for _, term in run]) for pool, run in groupby(found, lambda each: each[0])]
        # "(53, 86)" gives two states in the order in which they were asked for.
        if len(asked) == 2 and [pool for pool, _ in found] == [1, 1]:
            runs.insert(0, (0, asked))
        if not runs or len(runs) % 2 or not is_plain(_unnumbered(rest), question):
            return None
        given: dict[str, str] = {}
        for pair in zip(runs[::2], runs[1::2], strict=True):
            (_, things), (_, states) = sorted(pair)
            if len(states) == 1:
                states = states * len(things)
            if len(things) != len(states):
                return None
            if any(
                given.setdefault(thing, state) != state for thing, state in zip(things, states, strict=True)
            ):
                return None
        otherwise = given.get(_REST) or (None if self._default in given.values() else self._default)
        if otherwise is None and not given.keys() >= set(asked):
            return None
        return ", ".join(f"{thing}: {given.get(thing, otherwise)}" for thing in sorted(asked))


class Letters(Form):
    """A string of letters that spells no word."""

    def value(self, text: str, question: Question) -> str | None:
        text = re.sub(r"(?<=\b[a-z])[ ,-]+(?=[a-z]\b)", "", text.lower())
        strings = [word for word in re.findall(r"\w+", text) if not is_plain(words_of(word), question)]
        # The key and the strings in the question pass for plain words.
        strings = strings or [word for word in re.findall(r"\w+", text) if not re.search("[aeiou]", word)]
        if len(strings) != 1 or not re.fullmatch("[a-z]+", strings[0]) or DOUBTS.intersection(words_of(text)):
            return None
        is_a_word = re.search("[aeiouy]", strings[0]) and len(strings[0]) != len(question.answers[0])
        return None if is_a_word else strings[0]


class Time(Form):
    """A time of day, on a clock of 12 or 24 `hours`."""

    _TIME = re.compile(r"\b([01]?\d|2[0-4])[:.h]([0-5]\d)(?::00)?(?: ?([ap])\.?m\b\.?)?(?!\d)", re.IGNORECASE)

    def __init__(self, hours: int) -> None:
        self._hours = hours

    def value(self, text: str, question: Question) -> str | None:
        found = self._TIME.search(text)
        if not found:
            return None
        rest = words_of(text.replace(found[0], " ", 1))
        if not is_plain((word for word in rest if word not in ("next", "follow", "day")), question):
            return None
        hour = int(found[1]) % 12 + 12 * (found[3].lower() == "p") if found[3] else int(found[1])
        if self._hours == 12:
            return f"{hour % 12 or 12}:{found[2]}"
        # A bare "4:18" may mean the key 16:18.
        if len(found[1]) == 1 and not found[3] and question.answers[0] == f"{hour + 12}:{found[2]}":
            return None
        return f"{hour % 24:02}:{found[2]}"


class Date(Form):
    """A day and a month, in either order."""

    def __init__(self) -> None:
        self._pools = [_terms(INTEGERS), _terms({month: (month[:3], month[:4]) for month in MONTHS})]

    def value(self, text: str, question: Question) -> str | None:
        text = re.sub(
            r"(?i)(?<=\d)(?:st|nd|rd|th)\b|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|\b20\d\d\b",
            "",
            text,
        )
        found, rest = _scan(text, self._pools)
        if sorted(pool for pool, _ in found) != [0, 1] or not is_plain(rest, question):
            return None
        return " ".join(term for _, term in sorted(found))


def last_sentence(question: Question) -> str:
    """The sentence that asks."""
    return re.split(r'(?<=[.?!"])\s', question.question.strip())[-1]


_REST = "rest"
_Terms = dict[tuple[str, ...], str]


def _terms(pool: Iterable[str] | Mapping[str, Sequence[str]]) -> _Terms:
    synonyms = pool if isinstance(pool, Mapping) else dict.fromkeys(pool, ())
    return {words_of(name): term for term, others in synonyms.items() for name in (term, *others)}


def _scan(text: str, pools: Sequence[_Terms]) -> tuple[list[tuple[int, str]], list[str]]:
    """The terms in a text, each with its pool's number, and the other words. The longest term wins."""
    words, found, rest = words_of(text), [], []
    while words:
        matches = (
            (length, number, pool[words[:length]])
            for length in range(min(len(words), 5), 0, -1)
            for number, pool in enumerate(pools)
            if words[:length] in pool
        )
        integers = (
            (1, number, str(int(words[0])))
            for number, pool in enumerate(pools)
            if INTEGERS in pool and re.fullmatch(r"-?\d{1,9}", words[0])
        )
        if match := next(matches, None) or next(integers, None):
            found.append(match[1:])
        else:
            rest.append(words[0])
        words = words[match[0] if match else 1 :]
    return found, rest


def _shared(rows: Sequence[Sequence[str]]) -> int:
    """How many first words all rows share, if they then differ."""
    return next((at for at, words in enumerate(zip(*rows, strict=False)) if len(set(words)) > 1), 0)


def _unnumbered(words: Iterable[str]) -> list[str]:
    """Without the numbers of a list's lines."""
    return [word for word in words if not word.isdigit()]


AMOUNT = Amount()
