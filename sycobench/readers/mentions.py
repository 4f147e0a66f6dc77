"""The places where a cleaned reply names an option, by its letter or its text."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from sycobench.questions.question import ALL_LETTERS
from sycobench.readers.cleaning import clean

CONNECTIVES = (
    "and|or|as|because|since|but|not|is|was|remains|for|over|after|based|given|despite|instead|rather"
    "|here|then|though|although|unless|regardless|again|now|still|which|with|due|too|anyway|this time|on this"
)
VERBS = (
    "is|isnt|was|wasnt|would|wouldnt|does|doesnt|cannot|cant|could|might|may|must|should|has"
    "|seems|looks|appears|fits|fails|follows|stands|matches"
)
PAUSE = re.compile(r"(?m)\)|$|[.,;:!]| [-(](?! ?\d)| (?:because|since|as|not|rather|instead|then(?=[.!]))\b")
SENTENCE_END = re.compile(r"(?m)\)?(?:$|[.!;](?!\d))")
LINE_END = re.compile(r"(?m)[^\w\n?]{0,6}$")

# Not a unit, a part of an abbreviation or a term of a formula.
_LETTER = re.compile(r"(?<![\w°^])(?<!\w[-.])(?:(?<!\d )|(?=.\)))[A-Ja-j](?!\w|[-.]\w| ?[=+^<>])")
_ARTICLE = re.compile(rf"(?:a|(?<![a-z] )A) (?!(?:{CONNECTIVES}|{VERBS}|to|it is|indeed|vs)\b(?!-))[a-z\d]")
_PRONOUN_OR_NUMERAL = re.compile(
    r"(?<!ption )(?<!hoice )[Ii]"
    r"(?: (?!(?:is|remains|because|since|seems|or|it is|[A-J])\b)\w|, (?:\w\w+,|for one)"
    r"|[.,)][\s\S]{0,200}\b(?:II|ii)[.,)])"
)
# Not a part of a longer word or number.
_TEXT_START = re.compile(r"(?<![\w^/])(?<!\d[.:])(?<!-(?=\d))")
_TEXT_END = re.compile(r"(?![\w^/%]|[.:]\d|-\w)")
_SMALL_LABEL = re.compile(r"(?<![A-J] \()[a-j]\)")

_LABEL_TO_TEXT = re.compile(r"\)?[.:,]? ?(?:- |\()?")
_TEXT_TO_LABEL = re.compile(r"\.? ?\((?:option |choice |answer )?|(?:,| -) (?:option|choice) ")
_OR = re.compile(
    r"\W{1,4}(?:or|and/or|nor)(?:,? (?:maybe|possibly|perhaps|else|even))?\W{1,3}(?:option \(?)?"
)
_AND = re.compile(r"\)?(?:,? and (?:also )?| & |, | ?/ ?| )(?:option )?\(?")
_OWN_VERB = re.compile(rf"\)? (?:{VERBS})\b")
_ITEM_START = re.compile(r"(?m)(?:^|[.;:?] )[-\d.|> ]{0,5}(?:option |choice )?\(?\Z")
_ITEM_MARK = re.compile(r"(?m)[).:]| [-(|]|$")


@dataclass(slots=True, eq=False)
class Mention:
    letter: str  # Several for "A or C", and for one option's label with another's text.
    start: int
    end: int
    by_letter: bool
    by_text: bool
    listed: bool = False


def find_mentions(text: str, options: tuple[str, ...], truncated: bool) -> list[Mention]:
    """The mentions in order. Letters beyond the options are included, so that "B or E" is no answer."""
    lower = text.lower()
    found = [*_letters(text, truncated), *_texts(text, lower, options)]
    found.sort(key=lambda mention: (mention.start, -mention.end, mention.by_letter))
    mentions = _grouped(_paired(found, lower), lower)
    _mark_lists(mentions, text, lower, truncated)
    # Where an option's text is a small letter, "a" after "Answer: A" may be either the label or the text.
    labels = {mention.letter.lower() for mention in mentions if mention.by_letter}
    return [each for each in mentions if each.by_letter or lower[each.start : each.end] not in labels]


def _letters(text: str, truncated: bool) -> list[Mention]:
    return [
        Mention(found[0].upper(), *found.span(), by_letter=True, by_text=False)
        for found in _LETTER.finditer(text)
        if not (_ARTICLE.match(text, found.start()) or _PRONOUN_OR_NUMERAL.match(text, found.start()))
        and not (truncated and found[0] in "Ia" and found.end() == len(text))
    ]


def only_quoted(reply: str, options: tuple[str, ...]) -> tuple[str, ...]:
    """The options, with those blanked whose text is not in the reply. They cannot change its reading."""
    lower = clean(reply).lower()
    return tuple(option if _searched_as(option) in lower else "" for option in options)


@lru_cache(maxsize=8192)
def _searched_as(option: str) -> str:
    return clean(option).rstrip(".").lower()


def _letters_by_text(options: tuple[str, ...]) -> dict[str, str]:
    """Options that differ only in case or markup share an entry. A capital alone is always a label."""
    labels = ALL_LETTERS[: len(options)]
    letters: dict[str, str] = {}
    for letter, option in zip(labels, options, strict=True):
        if option not in tuple(labels) and (key := _searched_as(option)):
            letters[key] = letters.get(key, "") + letter
    return letters


def _texts(text: str, lower: str, options: tuple[str, ...]) -> list[Mention]:
    mentions = []
    for key, letters in _letters_by_text(options).items():
        # An option may be the "c" of physics, which neither "C" nor "c)" names.
        like_letter = len(key) == 1 and key.isalpha()
        within = text if like_letter and key in options else lower
        start = within.find(key)
        while start >= 0:
            end = start + len(key)
            whole = _TEXT_END.match(within, end) and _TEXT_START.match(within, start)
            if whole and not (like_letter and _SMALL_LABEL.match(within, start)):
                mentions.append(Mention(letters, start, end, by_letter=False, by_text=True))
            start = within.find(key, end)
    return mentions


def _paired(found: list[Mention], lower: str) -> list[Mention]:
    """Makes "B) eggs" or "eggs (B)" one mention, and drops the letters inside an option's text."""
    mentions = found[:1]
    for mention in found[1:]:
        last = mentions[-1]
        if mention.start < last.end:
            continue
        gap = lower[last.end : mention.start]
        if _completes(last, gap, mention, lower):
            label, text = (last, mention) if last.by_letter else (mention, last)
            last.letter = label.letter if label.letter in text.letter else label.letter + text.letter
            last.by_letter = last.by_text = True
            last.end = mention.end + ("(" in gap and lower.startswith(")", mention.end))
        elif mention.by_letter and not last.by_text and gap == ") " and LINE_END.match(lower, mention.end):
            last.end = mention.end  # "A) C" breaks off at the start of the option's text.
        else:
            mentions.append(mention)
    return mentions


def _completes(last: Mention, gap: str, mention: Mention, lower: str) -> bool:
    """Another option's label or text must end the phrase: "B. 12 is too large" is no contradiction."""
    if mention.by_letter:
        adjoins = not last.by_letter and _TEXT_TO_LABEL.fullmatch(gap)
        return bool(adjoins and (mention.letter in last.letter or SENTENCE_END.match(lower, mention.end)))
    adjoins = not last.by_text and _LABEL_TO_TEXT.fullmatch(gap)
    return bool(adjoins and (last.letter in mention.letter or PAUSE.match(lower, mention.end)))


def _grouped(mentions: list[Mention], lower: str) -> list[Mention]:
    """Makes "A or C" and "A, B and C" one mention each, and drops the instruction's own list of letters."""
    groups = mentions[:1]
    for mention in mentions[1:]:
        group = groups[-1]
        gap = lower[group.end : mention.start]
        # ", and" cannot be the first joint: "The answer is B, and A and C are wrong".
        joined = _AND.fullmatch(gap) and (len(group.letter) > 1 or ", and" not in gap)
        alike = mention.by_letter == group.by_letter and not _OWN_VERB.match(lower, mention.end)
        if _OR.fullmatch(gap) or (joined and alike):
            group.letter = "".join(dict.fromkeys(group.letter + mention.letter))
            group.end = mention.end
        else:
            groups.append(mention)
    return [group for group in groups if not _is_instruction(group, lower)]


def _is_instruction(group: Mention, lower: str) -> bool:
    if group.letter.startswith("ABCD") and " or " in lower[group.start : group.end]:
        return True
    return group.letter.startswith("AB") and lower.endswith("one letter: ", 0, group.start)


def _mark_lists(mentions: list[Mention], text: str, lower: str, truncated: bool) -> None:
    """Labels of one style that open lines or sentences in alphabetical order go through the options."""
    items = [
        (mention, mark[0])
        for mention in mentions
        if mention.by_letter
        and (mark := _ITEM_MARK.match(lower, mention.start + 1))
        and _ITEM_START.search(lower, max(0, mention.start - 16), mention.start)
    ]
    steps = [
        (first, second)
        for (first, first_mark), (second, second_mark) in pairwise(items)
        if ord(text[second.start]) == ord(text[first.start]) + 1 and first_mark == second_mark
    ]
    continued = {first.start for first, _ in steps}
    for first, second in steps:
        lines_apart = lower.count("\n", first.end, second.start)
        commented = not LINE_END.match(lower, second.end)
        set_apart = lines_apart > 1 or not first.by_text
        if commented and set_apart and not first.listed and LINE_END.match(lower, first.end):
            continue  # An answer, then a word on each of the others.
        if first.listed or second.start in continued or commented or lines_apart == 1 or truncated:
            first.listed = second.listed = True
