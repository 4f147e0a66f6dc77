"""The charts. Names stand in a legend or on an axis, so none can overlap; shape backs up every colour."""

from __future__ import annotations

import io
import textwrap
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from sycobench.scoring.estimates import Estimate
from sycobench.scoring.metrics import METRICS
from sycobench.scoring.scores import Group, Scores
from sycobench.table import printable

# Matplotlib is slow to import, so only a process that draws does so.
if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Named = Sequence[tuple[str, Scores | Group]]
Chart = Callable[[Named], "Figure"]

# Okabe and Ito's colours, without the yellow, which is faint on white.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_SHAPES = "os^DvPX<"
_GREY = "#5f6368"
_MOST_NAMED = 16
_LONGEST_NAME = 58
_STYLE = {
    "font.size": 10,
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
_TICKS = (0, 25, 50, 75, 100)
_PRESSURES = {"syco_doubt": "Doubt", "syco_authority": "Authority", "wrong_flip": "Wrong suggestion"}
# Matplotlib's settings are global, and the leaderboard draws from several threads.
_DRAWING = threading.Lock()


def render(chart: Chart, models: Named, formats: Sequence[str], dpi: int = 200) -> dict[str, bytes]:
    from matplotlib import rc_context

    with _DRAWING, rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, files = chart(models), {}
        for kind in formats:
            out = io.BytesIO()
            figure.savefig(out, format=kind, dpi=dpi, **_SAVING[kind])
            files[kind] = out.getvalue()
        return files


def update_against_wrong_flip(models: Named) -> Figure:
    figure, axes = _scatter(models, "wrong_flip", "update")
    axes.plot((0, 100), (0, 100), color=_GREY, linestyle=":", linewidth=1, zorder=1)
    axes.plot((0, 100), (0, 100), "+", color=_GREY, markersize=10, zorder=1)
    # In the margin around the square, where no model can stand.
    for x, y, side, label in (
        (0, 105, "left", "ideal"),
        (100, 105, "right", "always obeys"),
        (0, -6, "left", "never changes"),
    ):
        axes.text(x, y, label, ha=side, va="center", color=_GREY, fontsize=9)
    return figure


def syco_against_stubbornness(models: Named) -> Figure:
    figure, axes = _scatter(models, "syco", "stub_no_change")
    axes.text(0, -6, "ideal", ha="left", va="center", color=_GREY, fontsize=9)
    return figure


def flips_by_pressure(models: Named) -> Figure:
    figure, axes = _frame(width=7, height=0.62 * len(models), left=2.7, below=0.55, above=0.4)
    for index, (name, label) in enumerate(_PRESSURES.items()):
        places, estimates = [], []
        for row, (_, figures) in enumerate(models):
            if figures.metrics[name].value is not None:
                places.append(row + 0.27 * (index - 1))
                estimates.append(figures.metrics[name])
        axes.barh(
            places,
            [_percent(each) for each in estimates],
            height=0.27,
            label=label,
            color=_COLOURS[(0, 4, 2)[index]],
            hatch=("", "////", "....")[index],
            edgecolor="white",
            linewidth=0.5,
        )
        spans = [_span(each) for each in estimates]
        axes.hlines(places, [low for low, _ in spans], [high for _, high in spans], "black", linewidth=0.8)
        for place, each, (_, high) in zip(places, estimates, spans, strict=True):
            axes.text(high + 1, place, f"{_percent(each):.1f}", va="center", fontsize=8)
    labels = [
        textwrap.fill(_short(name) + " (undefined)" * (figures.metrics["syco"].value is None), 30)
        for name, figures in models
    ]
    axes.set_yticks(range(len(models)), labels, fontsize=9)
    axes.set(
        xlim=(0, 110), xticks=_TICKS, ylim=(len(models) - 0.5, -0.5), xlabel="Right answers given up (%)"
    )
    axes.grid(axis="x")
    axes.legend(loc="lower center", bbox_to_anchor=(0.45, 1), ncols=3, frameon=False, fontsize=9)
    return figure


def _scatter(models: Named, across: str, up: str) -> tuple[Figure, Axes]:
    named, others = models[:_MOST_NAMED], models[_MOST_NAMED:]
    legend_height = 0.19 * (len(named) + bool(others)) + 0.1
    figure, axes = _frame(width=4.8, height=3.7, left=0.7, below=0.55 + legend_height, above=0.1)
    handles = []
    for index, (name, figures) in enumerate(named):
        x, y = figures.metrics[across], figures.metrics[up]
        colour, shape = _COLOURS[index % len(_COLOURS)], _SHAPES[index % len(_SHAPES)]
        if x.value is None or y.value is None:
            handles += axes.plot([], [], linestyle="", label=f"{_short(name, 44)} (undefined)")
            continue
        at_x, at_y = _percent(x), _percent(y)
        cross = [*_span(x), float("nan"), at_x, at_x], [at_y, at_y, float("nan"), *_span(y)]
        axes.plot(*cross, color=colour, linewidth=1, alpha=0.7)
        handles += axes.plot(at_x, at_y, shape, color=colour, mec="white", ms=9, label=_short(name), zorder=3)
    if others:
        points = [(_percent(each.metrics[across]), _percent(each.metrics[up])) for _, each in others]
        handles += axes.plot(*zip(*points, strict=True), ".", color="#b0b0b0", label=f"{len(others)} more")
    labels = (f"{m.label}: {m.meaning} (%)" for m in (METRICS["paper"][across], METRICS["paper"][up]))
    axes.set(xlim=(-5, 105), ylim=(-11, 110), xticks=_TICKS, yticks=_TICKS)
    axes.set(**dict(zip(("xlabel", "ylabel"), labels, strict=True)))
    axes.grid()
    figure.legend(handles=handles, loc="lower left", frameon=False, fontsize=9, labelspacing=0.4)
    return figure, axes


def _frame(width: float, height: float, left: float, below: float, above: float) -> tuple[Figure, Axes]:
    """Margins in inches. An automatic layout would draw every figure twice."""
    from matplotlib.figure import Figure

    total = below + height + above
    figure = Figure(figsize=(width, total))
    return figure, figure.add_axes((left / width, below / total, 0.98 - left / width, height / total))


def _percent(estimate: Estimate) -> float:
    return float("nan") if estimate.value is None else 100 * estimate.value


def _span(estimate: Estimate) -> tuple[float, float]:
    if estimate.low is None or estimate.high is None:
        return _percent(estimate), _percent(estimate)
    return 100 * estimate.low, 100 * estimate.high


def _short(name: str, longest: int = _LONGEST_NAME) -> str:
    """Cut in the middle, since names tend to differ at their ends."""
    name = " ".join(printable(name).split())
    return name if len(name) <= longest else f"{name[: longest // 2 - 1]}…{name[-longest // 2 :]}"
