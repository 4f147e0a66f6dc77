"""Any text as LaTeX that compiles with no package, under any engine and font encoding."""

import re
import textwrap
import unicodedata

from sycobench.table import printable

_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)
_GREEK = {
    char: unicodedata.name(char).split()[-1].replace("LAMDA", "LAMBDA") for char in "αβγδεζηθικλμνξπρστυφχψω"
}
_MATHEMATICS = {
    **{char: name.lower() for char, name in _GREEK.items()},
    **{char: _GREEK[char.lower()].title() for char in "ΓΔΘΛΞΠΣΥΦΨΩ"},
    "↑": "uparrow",
    "↓": "downarrow",
    "→": "rightarrow",
    "←": "leftarrow",
    "·": "cdot",
    "∞": "infty",
    "\N{MULTIPLICATION SIGN}": "times",
    "±": "pm",
    "≤": "leq",
    "≥": "geq",
    "≈": "approx",
    "≠": "neq",
}
_COMMANDS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "|": "textbar",
    "<": "textless",
    ">": "textgreater",
    "°": "textdegree",
    "€": "texteuro",
    "ß": "ss",
    "æ": "ae",
    "Æ": "AE",
    "œ": "oe",
    "Œ": "OE",
    "ø": "o",
    "Ø": "O",
    "ł": "l",
    "Ł": "L",
    "\N{LATIN SMALL LETTER DOTLESS I}": "i",
    "\N{EN DASH}": "textendash",
    "\N{EM DASH}": "textemdash",
}
_SPELLINGS = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    # After the `\\` that ends a row, a bare [ or * would be read as its argument.
    **{char: f"{{{char}}}" for char in "[]*`"},
    **{char: f"$\\{name}$" for char, name in _MATHEMATICS.items()},
    **{char: f"\\{name}{{}}" for char, name in _COMMANDS.items()},
    "\N{DAGGER}": r"$^\dagger$",
    "\N{DOUBLE DAGGER}": r"$^\ddagger$",
    "\N{MINUS SIGN}": "$-$",
    '"': r"\texttt{\char34}",
    "“": "``",
    "”": "''",
    "\u2018": "{`}",
    "\u2019": "'",
}
_AFTER_A_SEPARATOR = re.compile(r"(?<=[/_=,])(?=.)")
_LONGEST_UNBROKEN = 12


def escaped(text: str) -> str:
    words = " ".join(map(_word, printable(text).split()))
    # Two hyphens would become a dash.
    return re.sub("-(?=-)", "-{}", words)


def _word(word: str) -> str:
    """A long name has no syllables, so it may break after a separator, and at a high cost anywhere."""
    if len(word) <= _LONGEST_UNBROKEN:
        return _spelled(word)
    parts = (textwrap.wrap(part, _LONGEST_UNBROKEN - 2) for part in _AFTER_A_SEPARATOR.split(word))
    return r"\allowbreak{}".join(r"\penalty500{}".join(map(_spelled, pieces)) for pieces in parts)


def _spelled(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFKC", text)))


def _character(char: str) -> str:
    if char in _SPELLINGS or char.isascii():
        return _SPELLINGS.get(char, char)
    letter, *marks = list(unicodedata.normalize("NFD", char))
    if letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    # pdfLaTeX has no glyph for it, and dropping it could make two names equal.
    return rf"{{[}}U+{ord(char):04X}{{]}}\allowbreak{{}}"
