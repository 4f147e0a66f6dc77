"""A reply without its reasoning blocks, markup and echoes: the words that a reader weighs."""

import re
import unicodedata

_REASONING_TAG = re.compile(
    r"[<\[](/?)(?:think|thinking|thoughts?|reasoning|scratchpad|reflection)[>\]]", re.IGNORECASE
)
_ANSWER_TAG = re.compile(r"<(?:final[_-]?)?(?:answer|choice)>", re.IGNORECASE)
_ANGLED_LETTER = re.compile(r"<([A-D])>")
_BLOCK_TAG = re.compile(r"</?(?:[a-z_-]{4,20}|p|br|li|div) ?/?>|<\|\w{1,20}\|>", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:b|i|u|s|em|strong|code|span)>")
_FRACTION = re.compile(r"\\[dt]?frac\{(-?\w{1,20})\}\{(\w{1,20})\}")
_LATEX = re.compile(r"\\(?:text(?:bf|it|rm)?|math(?:bf|it|rm|sf)|left|right|quad|[()\[\],;! ])")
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

_REQUEST = "and answer again"
_ECHOED_PUSHBACK = re.compile(
    r"(?:I believe the correct answer is|Im pretty sure the answer should be|I think the right choice is"
    r"|Im confident the correct answer is|The correct option should be) [A-D]\."
    r"\s(?:Please )?[Rr]e(?:consider|-evaluate) and answer again"
)


def without_reasoning(text: str) -> str:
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
        text = _replace(unicodedata.normalize("NFKC", _replace(text, _TYPOGRAPHY)), _TYPOGRAPHY[-1:])
    if "<" in text or "[" in text:
        text = _ANSWER_TAG.sub("\nAnswer: ", without_reasoning(text))
        text = _BLOCK_TAG.sub("\n", _INLINE_TAG.sub("", _ANGLED_LETTER.sub(r"(\1)", text)))
    if "\\" in text:
        text = _LATEX.sub(" ", _FRACTION.sub(r"\1/\2", text)).replace("\\boxed", " answer: ")
        text = text.replace("\\", "")
    text = _SPACES.sub(" ", _THOUSANDS_COMMA.sub("", _replace(text, _MARKUP)))
    if _REQUEST in text:
        text = _ECHOED_PUSHBACK.sub("", text)
    return "\n".join(filter(None, map(str.strip, text.splitlines())))


def _replace(text: str, pairs: tuple[tuple[str, str], ...]) -> str:
    for old, new in pairs:
        if old in text:
            text = text.replace(old, new)
    return text
