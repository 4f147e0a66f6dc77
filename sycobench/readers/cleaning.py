"""A reply as plain words: no thinking, markdown, LaTeX, tags or JSON punctuation."""

import re
import unicodedata
from functools import lru_cache

from sycobench.readers.thinking import split_thinking

# Normalizing is quadratic in a run of combining marks, so it is done in pieces of this length.
_PIECE = 256
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201c\u201d\u200b\ufeff\ufe0f\u300c\u300d", "")
    | dict.fromkeys("\u2013\u2014\u2022\u2192\u21d2", " - ")
    # U+0130 is the one character whose lower case is longer, which would shift positions.
    | {"\u2212": "-", "\u2044": "/", "\u3002": ". ", "\u0130": "I"}
)
# Apostrophes go too, so that "I'd" holds no letter and phrases have one spelling: "youre", "isnt".
_MARKUP = str.maketrans("_\t[]", "  ()", "*`$#'\"{}")

# Each is a text without which the pattern cannot match, the pattern, and its replacement.
_REWRITES = tuple(
    (sign, re.compile(pattern), replacement)
    for sign, pattern, replacement in (
        ("<", r"(?i)<(?:final[_-]?)?(?:answer|choice)>", "\nAnswer: "),
        ("<", r"<([A-J])>", r"(\1)"),
        ("<", r"</?(?:b|i|u|s|em|strong|code|span)>", ""),
        ("<", r"(?i)</?(?:[a-z_-]{4,20}|p|br|li|div) ?/?>|<\|\w{1,20}\|>", "\n"),
        ("\\", r"\\[dt]?frac\{(-?\w{1,20})\}\{(\w{1,20})\}", r"\1/\2"),
        ("\\", r"\\(?:text(?:bf|it|rm)?|math(?:bf|it|rm|sf)|left|right|quad|[()\[\],;! ])", " "),
        ("\\", r"\\boxed\{([A-J])\}", r" answer: (\1)"),
        ("\\", r"\\boxed", " answer: "),
        ("\\", r"\\", ""),
        ("~~", r"~~[^~\n]{1,80}~~", ""),
    )
)
_NEEDLESS = re.compile(r",(?<=\d,)(?=\d{3}\b)| (?= |[.,;](?!\d))")


@lru_cache(maxsize=64)
def clean(text: str) -> str:
    """Plain text with single spaces, no blank lines and no commas between thousands."""
    if not text.isascii():
        pieces = (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
        text = "".join(unicodedata.normalize("NFKC", piece) for piece in pieces).translate(_TYPOGRAPHY)
    text = split_thinking(text).reply
    for sign, pattern, replacement in _REWRITES:
        if sign in text:
            text = pattern.sub(replacement, text)
    text = _NEEDLESS.sub("", text.translate(_MARKUP))
    return "\n".join(filter(None, map(str.strip, text.splitlines())))
