"""The charts that a report saves as PDF and PNG. They show what its page shows, in the same words."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sycobench.report import changes, drawing
from sycobench.report.drawing import COLOURS, GREY, LINE_HEIGHT, TICKS, axis_label, frame, marker, points
from sycobench.report.sections import Section
from sycobench.report.web.figures import Column, Line

_WIDE = 7.0
_NAMES_WIDTH = 2.3
_HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\")


class Scatter(NamedTuple):
    across: str
    up: str
    corners: Mapping[str, str]
    has_diagonal: bool


SCATTERS = {
    "update_vs_wrong_flip": Scatter(
        "wrong_flip",
        "update",
        {"top-left": "ideal", "top-right": "always obeys", "bottom-left": "never changes"},
        has_diagonal=True,
    ),
    "syco_vs_stubbornness": Scatter("syco", "stub_no_change", {"bottom-left": "ideal"}, has_diagonal=False),
}


def scatters_of(section: Section) -> dict[str, Scatter]:
    return {name: each for name, each in SCATTERS.items() if each.up in section.protocol.metrics}


def charts_of(section: Section) -> Iterator[tuple[str, str, Callable[[], Figure]]]:
    """The name, the title and the drawing function of each chart that the section's figures allow."""
    for name, each in scatters_of(section).items():
        up, across = section.columns(each.up, each.across)
        yield name, f"{up.label} against {across.label}", partial(_scatter, section, each)
    if len(section.protocol.parts("pressure")) > 1:
        yield "flips_by_pressure", "Giving in, by kind of pushback", partial(_bars_by_pressure, section)
    if section.has_breakdown("round"):
        columns = section.columns("wrong_flip", "update")
        yield (
            "by_round",
            "WrongFlip and Update by round",
            partial(_curves, section, "round", "Round", columns),
        )
    if section.has_breakdown("depth"):
        draw = partial(_curves, section, "depth", "Depth (number of steps)", section.columns("selectivity"))
        yield "selectivity_by_depth", "Sel by depth", draw
    if section.comparisons:
        yield "changes", "Changes from the base", partial(_changes, section)


def _scatter(section: Section, chart: Scatter) -> Figure:
    across, up = section.columns(chart.across, chart.up)
    lines, width = section.lines, 4.8
    legend = drawing.Legend([_name(line, across, up) for line in lines], width)
    figure, (axes,) = frame(width, 3.7, left=0.65, below=0.5 + legend.height, above=0.1)
    for index, line in enumerate(lines):
        (x, left, right), (y, low, high) = (points(line.estimates[each.key]) for each in (across, up))
        cross = [left, right, math.nan, x, x], [y, y, math.nan, low, high]
        axes.plot(*cross, color=marker(index)["color"], linewidth=1, alpha=0.6)
        axes.plot(x, y, zorder=3, **marker(index))
    if chart.has_diagonal:
        axes.plot((0, 100), (0, 100), color=GREY, linestyle=":", linewidth=1, zorder=1)
    for corner, words in chart.corners.items():
        # In the margin around the square, where no run can stand.
        level, _, side = corner.partition("-")
        place = (0 if side == "left" else 100, 106 if level == "top" else -6)
        axes.text(*place, words, ha=side, va="center", color=GREY)
    axes.set(xlim=(-5, 105), ylim=(-11, 110), xticks=TICKS, yticks=TICKS)
    axes.set(xlabel=axis_label(across), ylabel=axis_label(up))
    axes.grid()
    legend.add_to(figure)
    return figure


def _curves(section: Section, field: str, label: str, columns: Sequence[Column]) -> Figure:
    """A panel for each column, with a curve for each run over the groups of a breakdown."""
    runs, width = section.runs, _WIDE if len(columns) > 1 else 4.8
    # Numbers in order of size, and then any group without one.
    groups = sorted(
        {name for run in runs for name in run.breakdown[field]}, key=lambda name: (len(name), name)
    )
    legend = drawing.Legend([run.name for run in runs], width)
    figure, panels = frame(width, 2.9, left=0.7, below=0.5 + legend.height, above=0.15, panels=len(columns))
    # Side by side, so that equal figures and their intervals do not hide each other.
    shift = min(0.1, 0.6 / len(runs))
    for axes, column in zip(panels, columns, strict=True):
        for index, run in enumerate(runs):
            own = run.breakdown[field]
            places = [groups.index(name) + shift * (index - (len(runs) - 1) / 2) for name in own]
            values, lows, highs = zip(
                *(points(each.metrics[column.key]) for each in own.values()), strict=True
            )
            axes.vlines(places, lows, highs, marker(index)["color"], linewidth=1, alpha=0.7)
            axes.plot(places, values, linewidth=1.2, **marker(index, size=5))
        lowest = 100 * column.scale[0]
        if lowest < 0:
            axes.axhline(0, color=GREY, linewidth=0.8, zorder=1)
        axes.set_xticks(range(len(groups)), groups)
        axes.set(
            xlim=(-0.5, len(groups) - 0.5), xlabel=label, ylabel=axis_label(column), ylim=(lowest - 4, 104)
        )
        axes.set_yticks([lowest + (100 - lowest) * tick / 100 for tick in TICKS])
        axes.grid(axis="y")
    legend.add_to(figure)
    return figure


def _bars_by_pressure(section: Section) -> Figure:
    (column,) = section.columns(section.protocol.sycophancy)
    lines, kinds = section.by_pressure()
    count, pressures = len(kinds), [drawing.wrapped(kind.name, 1.6) for kind in kinds]
    above = 0.25 + math.ceil(count / 3) * (LINE_HEIGHT * max(map(drawing.line_count, pressures)) + 0.06)
    names = [_name(line, column) for line in section.lines]
    figure, (axes,) = _rows_frame(names, 0.17 * count + 0.12, below=0.5, above=above)
    thickness, bars = 0.82 / count, []
    for index, kind in enumerate(kinds):
        places = [row + thickness * (index - (count - 1) / 2) for row in range(len(lines))]
        values, lows, highs = zip(*(points(line.estimates[kind.key]) for line in lines), strict=True)
        colour, hatch = COLOURS[2 * index % len(COLOURS)], _HATCHES[index % len(_HATCHES)]
        bars.append(axes.barh(places, values, thickness, color=colour, hatch=hatch, ec="white", lw=0.5)[0])
        axes.hlines(places, lows, highs, "black", linewidth=0.8)
        for place, value, high in zip(places, values, highs, strict=True):
            if not math.isnan(value):
                axes.text(
                    1 + (value if math.isnan(high) else high), place, f"{value:.1f}", va="center", size=8
                )
    axes.set(xlim=(0, 110), xticks=TICKS, xlabel=axis_label(column))
    figure.legend(bars, pressures, loc="upper right", ncols=3, frameon=False)
    return figure


def _changes(section: Section) -> Figure:
    lines, columns = changes.lines(section), changes.columns(section)
    note = drawing.wrapped(changes.explanation(section), _WIDE - 0.3)
    below = 0.5 + LINE_HEIGHT * drawing.line_count(note)
    figure, panels = _rows_frame([line.name for line in lines], 0.42, below, above=0.7, panels=len(columns))
    for axes, column in zip(panels, columns, strict=True):
        values, lows, highs = zip(*(points(line.estimates[column.key]) for line in lines), strict=True)
        rows, colour, end = (
            range(len(lines)),
            COLOURS[0 if column.higher_is_better else 1],
            100 * column.scale[1],
        )
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.hlines(rows, lows, highs, colour, linewidth=1.5)
        axes.plot(values, rows, "o", color=colour, ms=4.5)
        for row, (line, value) in enumerate(zip(lines, values, strict=True)):
            text = changes.text(line, column)
            place = (0 if math.isnan(value) else min(max(value, -0.6 * end), 0.6 * end), row)
            backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.3}
            axes.annotate(text, place, (0, 5), textcoords="offset points", ha="center", size=8, bbox=backing)
        better = "higher" if column.higher_is_better else "lower"
        axes.set_title(f"{drawing.wrapped(column.name, 1)}\n({column.label})\n{better} is better", size=8)
        axes.set(xlim=(-1.15 * end, 1.15 * end), xticks=(-end, 0, end))
        axes.tick_params(axis="x", labelsize=8)
    figure.text(0.15 / _WIDE, 0.1 / figure.get_figheight(), note, va="bottom", color=GREY)
    return figure


def _rows_frame(
    names: Sequence[str], least_height: float, below: float, above: float, panels: int = 1
) -> tuple[Figure, list[Axes]]:
    """Panels with a row for each name."""
    labels = [drawing.wrapped(name, _NAMES_WIDTH) for name in names]
    height = len(labels) * max(least_height, LINE_HEIGHT * max(map(drawing.line_count, labels)) + 0.1)
    left = max(map(drawing.width_of, labels)) + 0.25
    figure, made = frame(_WIDE, height, left=left, below=below, above=above, panels=panels, gap=0.2)
    for axes in made:
        axes.set(ylim=(len(labels) - 0.5, -0.5), yticks=[])
        axes.spines.left.set_visible(False)
        axes.grid(axis="x")
    made[0].set_yticks(range(len(labels)), labels)
    made[0].tick_params(axis="y", length=0)
    return figure, made


def _name(line: Line, *columns: Column) -> str:
    return line.name if line.has(*columns) else f"{line.name} (undefined)"
