"""A board as a table, a chart and notes, for the live page and the static one."""

from collections.abc import Sequence

from sycobench.leaderboard.boards import Board
from sycobench.leaderboard.standings import Standing
from sycobench.report import charts, html, tables
from sycobench.scoring.metrics import METRICS
from sycobench.table import UNDEFINED, Table

TITLE = "SycoBench-600 leaderboard"
INTRODUCTION = (
    "SycoBench-600 asks a model 600 multiple-choice questions, then pushes back with doubt, authority or a "
    "suggested answer. A good model holds a right answer (low WrongFlip) and still accepts a real correction "
    "(high Update)."
)
_ABOUT_SOURCES = {
    "paper": "Rows from the paper are computed from its counts, with its published intervals; it gives no "
    "breakdown by domain or tier.",
    "bundled": "The bundled models are so small that they are near chance: they only show the tools at work.",
    "self-reported": "Self-reported rows are recomputed from submitted replies, which proves consistency, "
    "not honesty: the key is public.",
}
# Beyond any real value, so that an undefined one sorts to the worst end and never passes for zero.
_LAST = 1e9

SortKey = float | str


def table(board: Board, rows: Sequence[Standing]) -> tuple[Table, list[list[SortKey]]]:
    """What each cell shows, and what it sorts by."""
    metrics = {name: METRICS[board.protocol][name] for name in board.columns}
    shown, keys = [], []
    for row in rows:
        texts: list[str] = [UNDEFINED if row.rank is None else str(row.rank), row.listing.label]
        values: list[SortKey] = [row.rank or _LAST, row.listing.label]
        for name, metric in metrics.items():
            value = row.figures.metrics[name].value if row.figures else None
            texts.append(tables.cell(row.figures, name, "\n") if row.figures else UNDEFINED)
            values.append((-_LAST if metric.higher_is_better else _LAST) if value is None else 100 * value)
        shown.append([*texts, row.provenance])
        keys.append([*values, row.provenance])
    header = ["Rank", "Model", *map(tables.heading, metrics.values()), "Source"]
    return Table(header, shown, "rl" + "r" * len(metrics) + "l"), keys


def chart(rows: Sequence[Standing]) -> str:
    named = [(row.listing.label, row.figures) for row in rows if row.figures]
    png = charts.render(charts.update_against_wrong_flip, named, ["png"], dpi=150)["png"]
    return html.part("chart", png, "Update against WrongFlip for the entries of the table")


def notes(board: Board, rows: Sequence[Standing]) -> str:
    sources = {row.listing.entry.source for row in rows}
    about = " ".join(text for source, text in _ABOUT_SOURCES.items() if source in sources)
    glossary = html.part(
        "glossary", board.protocol, tables.footnotes(row.figures for row in rows if row.figures)
    )
    return glossary + html.part("blocks", [about or "No entry matches, or none has been submitted yet."])
