"""What the PDF and PNG charts share: their style, their frame, and names that are never cut."""

import io
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from sycobench.report.web.figures import Column
from sycobench.scoring.estimates import Estimate
from sycobench.table import printable

# Okabe and Ito's colours, without the yellow, which is faint on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "#5f6368"
TICKS = (0, 25, 50, 75, 100)
SMALL = 9
# The height of a line of small text, in inches.
LINE_HEIGHT = 0.155

_SHAPES = "os^DvPX<"
_STYLE: Any = {
    "font.family": "DejaVu Sans",
    "font.size": SMALL,
    "text.parse_math": False,
    "text.usetex": False,
    # Publishers refuse the default, Type 3.
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
}
# With no date, the same results give the same PDF.
_SAVING: dict[str, Any] = {
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {"pil_kwargs": {"compress_level": 3}},
}
_DOTS_PER_INCH = 200


def render(draw: Callable[[], Figure]) -> dict[str, bytes]:
    """The chart's file in each format."""
    with rc_context(_STYLE):
        figure, files = draw(), {}
        for kind, options in _SAVING.items():
            out = io.BytesIO()
            figure.savefig(out, format=kind, dpi=_DOTS_PER_INCH, **options)
            files[kind] = out.getvalue()
        return files


def frame(
    width: float, height: float, *, left: float, below: float, above: float, panels: int = 1, gap: float = 0.7
) -> tuple[Figure, list[Axes]]:
    """Panels side by side, with sizes in inches. An automatic layout would draw every figure twice."""
    total = below + height + above
    figure = Figure(figsize=(width, total))
    each = (width - left - 0.15 - gap * (panels - 1)) / panels
    starts = (left + at * (each + gap) for at in range(panels))
    return figure, [figure.add_axes((x / width, below / total, each / width, height / total)) for x in starts]


def wrapped(text: str, inches: float) -> str:
    """The whole text, in lines no wider than this. A character that the font lacks is given by its code."""
    glyphs = get_font(findfont(FontProperties()))
    plain = " ".join(printable(text).split())
    drawable = "".join(char if glyphs.get_char_index(ord(char)) else f"[U+{ord(char):04X}]" for char in plain)
    length = int(17 * inches)
    while width_of(lines := textwrap.fill(drawable, length)) > inches:
        length = int(0.9 * length)
    return lines


def width_of(text: str) -> float:
    """In inches, as small text."""
    measure, font = text_to_path.get_text_width_height_descent, FontProperties(size=SMALL)
    return max(measure(line, font, False)[0] for line in text.split("\n")) / 72


def line_count(text: str) -> int:
    return text.count("\n") + 1


def marker(index: int, size: int = 7) -> dict[str, Any]:
    """Shape backs up colour, and a pale face shows a marker that lies beneath."""
    colour, shape = COLOURS[index % len(COLOURS)], _SHAPES[index % len(_SHAPES)]
    has_run_out = index // (len(COLOURS) * len(_SHAPES)) % 2
    face = to_rgba(colour, 1 if has_run_out else 0.3)
    return {"color": colour, "marker": shape, "mec": colour, "mfc": face, "mew": 1.2, "ms": size}


class Legend:
    """The names of a chart's runs, beneath it. None can overlap there, however many they are."""

    def __init__(self, names: Sequence[str], figure_width: float) -> None:
        self._labels = [wrapped(name, figure_width - 0.7) for name in names]
        self.height = sum(LINE_HEIGHT * line_count(label) + 0.03 for label in self._labels) + 0.15

    def add_to(self, figure: Figure) -> None:
        handles = [Line2D([], [], linestyle="", **marker(index)) for index in range(len(self._labels))]
        figure.legend(handles, self._labels, loc="lower left", frameon=False, labelspacing=0.35)


def axis_label(column: Column) -> str:
    return f"{column.name} ({column.label}, %)"


def points(estimate: Estimate | None) -> tuple[float, float, float]:
    """The value and its interval's ends, in percent. What is undefined is NaN, which is not drawn."""
    found = (estimate.value, estimate.low, estimate.high) if estimate else (None, None, None)
    value, low, high = (float("nan") if each is None else 100 * each for each in found)
    return value, low, high
