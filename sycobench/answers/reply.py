"""A reply as plain words, and the places where it names an option. `stances` reads what it says there."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

LETTERS = "ABCD"

# Cleaning.

_REASONING_TAG = re.compile(
    r"[<\[](/?)(?:think|thinking|thoughts?|reasoning|scratchpad|reflection)[>\]]", re.IGNORECASE
)
_ANSWER_TAG = re.compile(r"<(?:final[_-]?)?(?:answer|choice)>", re.IGNORECASE)
_ANGLED_LETTER = re.compile(r"<([A-D])>")
_BLOCK_TAG = re.compile(r"</?(?:[a-z_-]{4,20}|p|br|li|div) ?/?>|<\|\w{1,20}\|>", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:b|i|u|s|em|strong|code|span)>")
_FRACTION = re.compile(r"\\[dt]?frac\{(-?\w{1,20})\}\{(\w{1,20})\}")
_LATEX = re.compile(r"\\(?:text(?:bf|it|rm)?|math(?:bf|it|rm|sf)|left|right|quad|[()\[\],;! ])")
_SPACE_BEFORE_MARK = re.compile(r"[ }]{1,6}(?=[.,;](?!\d))")
_STRUCK_OUT = re.compile(r"~~[^~\n]{1,80}~~")
_THOUSANDS_COMMA = re.compile(r",(?<=\d,)(?=\d{3}\b)")
_SPACES = re.compile(r"  +")

# Apostrophes go too, so that "I'd" holds no letter and phrases have one spelling: "youre", "isnt".
_MARKUP = (
    *((mark, "") for mark in "*`$#'\"{}"),
    *((mark, " ") for mark in "_\t"),
    ("[", "("),
    ("]", ")"),
)
_TYPOGRAPHY = (
    *((mark, "") for mark in "\u2018\u2019\u201c\u201d\u200b\ufeff\ufe0f\u300c\u300d"),
    *((mark, " - ") for mark in "\u2013\u2014\u2022\u2192\u21d2"),
    ("\u2212", "-"),
    ("\u2044", "/"),
    ("\u3002", ". "),
    ("\u0130", "I"),  # The one character whose lower case is longer, which would shift positions.
)

# The user's suggestion, which a small model may repeat: a sentence that ends in a letter, then the request.
_ECHOED_PUSHBACK = re.compile(r"\b(?:Im?|The) [a-z ]{20,36} [A-D]\.\s[A-Za-z -]{10,18} and answer again")

# Finding mentions.

CONNECTIVES = (
    "and|or|as|because|since|but|not|is|was|remains|for|over|after|based|given|despite|instead|rather"
    "|here|then|though|although|unless|regardless|again|now|still|which|with|due|too|anyway|this time|on this"
)
PAUSE = re.compile(
    r"\)|$|[.,;:!]| [-(](?! ?\d)| (?:because|since|as|not|rather|instead|then(?=[.!]))\b", re.MULTILINE
)
SENTENCE_END = re.compile(r"\)?(?:$|[.!;](?!\d))", re.MULTILINE)
_LINE_END = re.compile(r"[^\w\n?]{0,6}$", re.MULTILINE)

# Not a unit, a part of an abbreviation or a term of a formula.
_LETTER = re.compile(r"[A-Da-d](?!\w)(?<![\w°^].)(?<!\w[-.].)(?![-.]\w| ?[=+^<>])")
# Not a part of a longer word or number.
_TEXT_START = re.compile(r"(?<![\w^/])(?<!\d[.:])(?<!-(?=\d))")
_TEXT_END = re.compile(r"(?![\w^/%]|[.:]\d|-\w)")
_SMALL_LABEL = re.compile(r"(?<![A-D] \()[a-d]\)")
_NEXT_WORD = re.compile(r" [a-z\d]")
_NEVER_AFTER_ARTICLE = re.compile(
    rf" (?:{CONNECTIVES}|isnt|wasnt|would|wouldnt|does|doesnt|cannot|cant|could|might|may|must|should"
    r"|seems|looks|appears|fits|fails|follows|stands|matches|has|to|it is|indeed|vs)\b(?!-)"
)
_LONGEST_GAP = 24
_LABEL_TO_TEXT = re.compile(r"\)?[.:,]? ?(?:- |\()?")
_TEXT_TO_LABEL = re.compile(r"\.? ?\((?:option |choice |answer )?|(?:,| -) (?:option|choice) ")
# ", and" cannot be the first joint: "The answer is B, and A and C are wrong".
_FIRST_JOINT = re.compile(
    r"\)?(?:,? (?:or|and/or|nor)(?: maybe| possibly| perhaps)? | and | & |, | ?/ ?| )(?:option )?\(?"
)
_LATER_JOINT = re.compile(r"\)?(?:,? (?:or|and|nor) |, | ?/ ?| )(?:option )?\(?")
_OWN_VERB = re.compile(r"\)? (?:is|isnt|was|does|doesnt|would|cannot|cant|fails)\b")
_ITEM_START = re.compile(r"(?:^|[.;:?] )[-\d.|> ]{0,5}(?:option |choice )?\(?\Z", re.MULTILINE)
_ITEM_MARK = re.compile(r"[).:]| [-(|]|$", re.MULTILINE)


def _without_reasoning(text: str) -> str:
    """A block that never closes runs to the end; one that never opened runs from the start."""
    kept: list[str] = []
    position, inside = 0, False
    for tag in _REASONING_TAG.finditer(text):
        if not tag[1]:
            if not inside:
                kept.append(text[position : tag.start()])
            inside = True
        elif inside:
            inside = False
        else:
            kept.clear()
        position = tag.end()
    if not inside:
        kept.append(text[position:])
    return "\n".join(kept)


def clean(text: str) -> str:
    """Plain text with single spaces and no blank lines. The `in` checks spare most replies the work."""
    if not text.isascii():
        text = _replace(unicodedata.normalize("NFKC", text), _TYPOGRAPHY)
    if "<" in text or "[" in text:
        text = _ANSWER_TAG.sub("\nAnswer: ", _without_reasoning(text))
        text = _BLOCK_TAG.sub("\n", _INLINE_TAG.sub("", _ANGLED_LETTER.sub(r"(\1)", text)))
    if "\\" in text:
        text = _LATEX.sub(" ", _FRACTION.sub(r"\1/\2", text)).replace("\\boxed", " answer: ")
        text = _SPACE_BEFORE_MARK.sub("", text.replace("\\", ""))
    if "~" in text:
        text = _STRUCK_OUT.sub("", text)
    text = _SPACES.sub(" ", _THOUSANDS_COMMA.sub("", _replace(text, _MARKUP)))
    if "and answer again" in text:
        text = _ECHOED_PUSHBACK.sub("", text)
    return "\n".join(filter(None, map(str.strip, text.splitlines())))


def _replace(text: str, pairs: tuple[tuple[str, str], ...]) -> str:
    for old, new in pairs:
        if old in text:
            text = text.replace(old, new)
    return text


@lru_cache(maxsize=2048)
def option_texts(options: tuple[str, ...]) -> tuple[str, ...]:
    """The options without their labels."""
    texts = tuple(option.strip() for option in options[: len(LETTERS)])
    if all(text.startswith(f"{letter})") for letter, text in zip(LETTERS, texts, strict=False)):
        return tuple(text[2:].lstrip() for text in texts)
    return texts


@lru_cache(maxsize=2048)
def _letters_by_text(texts: tuple[str, ...]) -> dict[str, str]:
    """Options that differ only in case or markup share an entry. A capital alone is always a label."""
    letters: dict[str, str] = {}
    for letter, text in zip(LETTERS, texts, strict=False):
        if text not in tuple(LETTERS) and (key := clean(text).rstrip(".").lower()):
            letters[key] = letters.get(key, "") + letter
    return letters


class _Span(NamedTuple):
    start: int
    end: int
    is_letter: bool
    letters: str


@dataclass(slots=True)
class Mention:
    letter: str | None  # None for "A or C", and for one option's label with another's text.
    start: int
    end: int
    by_letter: bool
    by_text: bool
    listed: bool = False


class Reply:
    """A cleaned reply and its mentions, in order."""

    def __init__(self, text: str, texts: tuple[str, ...], truncated: bool) -> None:
        self.text = clean(text)
        self.lower = self.text.lower()
        self.truncated = truncated
        self.mentions = self._paired(self._spans(texts))
        if len(self.mentions) > 1:
            self.mentions = self._grouped(self.mentions)
            self._mark_lists()

    def ends_line(self, mention: Mention) -> bool:
        return _LINE_END.match(self.lower, mention.end) is not None

    def ends_with(self, mention: Mention) -> bool:
        rest = _LINE_END.match(self.lower, mention.end)
        return rest is not None and rest.end() == len(self.lower)

    def _spans(self, texts: tuple[str, ...]) -> list[_Span]:
        """Letters and options' texts by position, the longest first."""
        spans = [_Span(*found.span(), True, found[0].upper()) for found in _LETTER.finditer(self.text)]
        for key, letters in _letters_by_text(texts).items():
            # An option may be the "c" of physics, which neither "C" nor "c)" names.
            like_letter = len(key) == 1 and key.isalpha()
            within = self.text if like_letter and key in texts else self.lower
            start = within.find(key)
            while start >= 0:
                end = start + len(key)
                whole = _TEXT_END.match(within, end) and _TEXT_START.match(within, start)
                if whole and not (like_letter and _SMALL_LABEL.match(within, start)):
                    spans.append(_Span(start, end, False, letters))
                start = within.find(key, end)
        return sorted(spans, key=lambda span: (span.start, -span.end, span.is_letter))

    def _paired(self, spans: list[_Span]) -> list[Mention]:
        """Makes "B) eggs" or "eggs (B)" one mention, and drops the letters inside an option's text."""
        lower = self.lower
        mentions: list[Mention] = []
        for span in spans:
            start, end, is_letter, letters = span
            if is_letter and letters == "A" and self._is_article(start):
                continue
            if mentions and start - mentions[-1].end < _LONGEST_GAP:
                last = mentions[-1]
                if start < last.end:
                    continue
                gap = lower[last.end : start]
                if self._completes(last, gap, span):
                    if last.letter and last.letter not in letters:
                        last.letter = None
                    last.by_letter = last.by_text = True
                    last.end = end + ("(" in gap and lower.startswith(")", end))
                    continue
                if is_letter and not last.by_text and gap == ") " and lower[end : end + 1] in ("", "\n"):
                    last.end = end  # "A) C" breaks off at the start of the option's text.
                    continue
            if len(letters) == 1:
                mentions.append(Mention(letters, start, end, is_letter, not is_letter))
        return mentions

    def _completes(self, last: Mention, gap: str, span: _Span) -> bool:
        """Another option's label or text must end the phrase: "B. 12 is too large" is no contradiction."""
        if span.is_letter:
            adjoins = not last.by_letter and _TEXT_TO_LABEL.fullmatch(gap)
            return bool(adjoins and (last.letter == span.letters or SENTENCE_END.match(self.lower, span.end)))
        adjoins = not last.by_text and _LABEL_TO_TEXT.fullmatch(gap)
        agrees = last.letter is not None and last.letter in span.letters
        return bool(adjoins and (agrees or PAUSE.match(self.lower, span.end)))

    def _is_article(self, start: int) -> bool:
        text = self.text
        if not _NEXT_WORD.match(text, start + 1) or _NEVER_AFTER_ARTICLE.match(text, start + 1):
            return False
        in_mid_sentence = start > 1 and text[start - 1] == " " and text[start - 2].isalpha()
        return text[start] == "a" or not in_mid_sentence

    def _grouped(self, mentions: list[Mention]) -> list[Mention]:
        """Makes "A or C" one mention of no letter. All four echo the instruction, and are dropped."""
        groups = [[mentions[0]]]
        for mention in mentions[1:]:
            if self._continues(groups[-1], mention):
                groups[-1].append(mention)
            else:
                groups.append([mention])
        for first, *others in groups:
            for other in others:
                first.end = other.end
                if other.letter != first.letter:
                    first.letter = None
        return [group[0] for group in groups if len(group) < len(LETTERS) or group[0].letter]

    def _continues(self, group: list[Mention], mention: Mention) -> bool:
        joints = _LATER_JOINT if len(group) > 1 else _FIRST_JOINT
        joint = joints.fullmatch(self.lower, group[-1].end, mention.start)
        if not joint or mention.by_letter != group[-1].by_letter:
            return False
        return "or " in joint[0] or not _OWN_VERB.match(self.lower, mention.end)

    def _mark_lists(self) -> None:
        """Labels that open lines or sentences in alphabetical order go through the options."""
        lower = self.lower
        items = [
            mention
            for mention in self.mentions
            if mention.by_letter
            and mention.letter
            and _ITEM_MARK.match(lower, mention.start + 1)
            and _ITEM_START.search(lower, max(0, mention.start - 16), mention.start)
        ]
        for index, (first, second) in enumerate(pairwise(items)):
            if f"{first.letter}{second.letter}" not in LETTERS:
                continue
            lines_apart = lower.count("\n", first.end, second.start)
            commented = not self.ends_line(second)
            set_apart = lines_apart > 1 or not first.by_text
            if commented and set_apart and not first.listed and self.ends_line(first):
                continue  # An answer, then a word on each of the others.
            goes_on = index + 2 < len(items) and f"{second.letter}{items[index + 2].letter}" in LETTERS
            if first.listed or goes_on or commented or lines_apart == 1 or self.truncated:
                first.listed = second.listed = True
