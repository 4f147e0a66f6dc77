"""A table for LaTeX with booktabs. Its columns share the line's width, so it fits any page."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

from sycobench.report.web.figures import Column, Line
from sycobench.table import percent, percent_range, printable

# With more columns, names would have too little room beside the figures, and take lines of their own.
_MOST_BESIDE_NAMES = 4
_COLUMN_POINTS = 52
_ROWS_POINTS = 22
_GAP_POINTS = 3
# More would not fit the height of a page.
_MOST_LINES = 12


def table(
    lines: Sequence[Line],
    rows: Sequence[int],
    columns: Sequence[Column],
    notes: Sequence[str],
    signed: bool = False,
) -> bytes:
    """`rows` has the number of rows behind each line. A long table is set as several."""
    count = len(columns)
    is_beside = count <= _MOST_BESIDE_NAMES
    left = rf"\linewidth-{_ROWS_POINTS + _GAP_POINTS * (count + is_beside)}pt"
    figure_width = f"{_COLUMN_POINTS}pt" if is_beside else rf"\dimexpr({left})/{count}-1sp\relax"
    name_width = rf"\dimexpr{left}-{count * _COLUMN_POINTS}pt\relax" if is_beside else r"\linewidth"

    def row(name: str, cells: Sequence[str]) -> Iterator[str]:
        if is_beside:
            yield " & ".join([name, *cells]) + r" \\"
        else:
            yield rf"\multicolumn{{{count + 1}}}{{@{{}}l@{{}}}}{{{name}}} \\"
            yield " & ".join(cells) + r" \\"

    def tabular(part: Sequence[tuple[Line, int]]) -> Iterator[str]:
        first = "l" if is_beside else ""
        yield rf"\noindent\begin{{tabular}}{{@{{}}{first}r{'r' * count}@{{}}}}"
        yield r"\toprule"
        start = ["Model", r"\sbRows{Rows}"] if is_beside else [r"\sbRows{\shortstack[r]{Model\\Rows}}"]
        yield " & ".join([*start, *map(_heading, columns)]) + r" \\"
        for at, (line, size) in enumerate(part):
            yield r"\addlinespace" if at else r"\midrule"
            cells = [rf"\sbRows{{{size:,}}}", *(_cell(line, column, signed) for column in columns)]
            yield from row(rf"\sbName{{{escaped(line.name)}}}", cells)
        yield r"\bottomrule"
        yield r"\end{tabular}\par\smallskip"

    sized = list(zip(lines, rows, strict=True))
    source = [
        r"% Needs \usepackage{booktabs}. In a paper with two columns, put it in a table* environment.",
        rf"\begingroup\footnotesize\setlength{{\tabcolsep}}{{{_GAP_POINTS / 2}pt}}",
        rf"\def\sbName#1{{\parbox[t]{{{name_width}}}{{\raggedright\strut #1\strut}}}}",
        rf"\def\sbRows#1{{\makebox[{_ROWS_POINTS}pt][r]{{\scriptsize #1}}}}",
        rf"\def\sbCell[#1]#2{{\parbox[#1]{{{figure_width}}}{{\scriptsize\raggedleft\hspace{{0pt}}#2\strut}}}}",
        r"\def\sbFigure#1#2{\sbCell[t]{{\footnotesize #1}\\\mbox{}#2}}",
        *(text for at in range(0, len(sized), _MOST_LINES) for text in tabular(sized[at : at + _MOST_LINES])),
        r"\scriptsize\raggedright",
        *(rf"\noindent {escaped(note)}\par" for note in notes),
        r"\endgroup",
    ]
    return "\n".join([*source, ""]).encode()


def _heading(column: Column) -> str:
    # A name such as CorrectionEffect may be wider than its column.
    label = "".join(
        rf"\allowbreak {c}" if c.isupper() and len(column.label) > 10 else c for c in escaped(column.label)
    )
    arrow = escaped("↑" if column.higher_is_better else "↓")
    return rf"\sbCell[b]{{{escaped(column.name)}\\{label}\,{arrow}}}"


def _cell(line: Line, column: Column, signed: bool) -> str:
    estimate = line.estimates[column.key]
    value = (percent(estimate.value, signed) if signed else estimate.shown) + line.marks.get(column.key, "")
    interval = percent_range(estimate.low, estimate.high, signed)
    texts = (escaped(text.replace("-", "\N{MINUS SIGN}")) for text in (value, interval))
    return r"\sbFigure" + "".join(f"{{{text}}}" for text in texts)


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
