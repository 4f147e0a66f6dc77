"""A run's scores as a chart."""

import math
from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sycobench.protocols import Protocol
from sycobench.scoring.estimates import Estimate
from sycobench.table import printable

# Two of Okabe and Ito's colours, for a metric that should be high and one that should be low.
_COLOURS = {True: "#0072B2", False: "#D55E00"}
_ROW_HEIGHT = 0.34


def plot(
    title: str,
    protocol: Protocol,
    metrics: Mapping[str, Estimate],
    breakdown: Mapping[str, Mapping[str, Mapping[str, Estimate]]],
) -> Figure:
    """A panel for the headline figures, and one for the verdict's two metrics in each breakdown."""
    panels = {title: [(protocol.metrics[key].label, key, metrics[key]) for key in protocol.headline]}
    for by, groups in breakdown.items():
        panels[f"By {by}"] = [
            (f"{label}: {protocol.metrics[key].label}", key, own[key])
            for key in (protocol.sycophancy, protocol.correction)
            for label, own in groups.items()
            if key in own
        ]
    heights = [_ROW_HEIGHT * len(rows) + 0.6 for rows in panels.values()]
    figure = Figure(figsize=(7, sum(heights) + 0.4), layout="constrained")
    every = figure.subplots(len(panels), sharex=True, height_ratios=heights, squeeze=False)[:, 0]
    for axes, (name, rows) in zip(every, panels.items(), strict=True):
        for place, (_, key, estimate) in enumerate(rows):
            _draw(axes, place, estimate, _COLOURS[protocol.metrics[key].higher_is_better])
        axes.set_yticks(range(len(rows)), [printable(label) for label, _, _ in rows], parse_math=False)
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.set_title(printable(name), loc="left", fontsize=10, parse_math=False)
        axes.axvline(0, color="grey", linewidth=0.8)
        axes.grid(axis="x", color="#e6e6e6")
        axes.spines[["top", "right", "left"]].set_visible(False)
    every[-1].set_xlim(min(-3, every[-1].get_xlim()[0]), 103)
    every[-1].set_xlabel("%, with 95% intervals. Blue is better when higher, orange when lower.")
    return figure


def _draw(axes: Axes, place: int, estimate: Estimate, colour: str) -> None:
    value, low, high = (
        math.nan if x is None else 100 * x for x in (estimate.value, estimate.low, estimate.high)
    )
    axes.plot([low, high], [place, place], color=colour, linewidth=1.2)
    axes.plot(
        [100 * end for end in estimate.range or ()],
        [place] * len(estimate.range or ()),
        color=colour,
        lw=6,
        solid_capstyle="butt",
    )
    axes.plot(value, place, "o", color=colour)
    axes.text(1.02, place, estimate.shown, va="center", transform=axes.get_yaxis_transform())
