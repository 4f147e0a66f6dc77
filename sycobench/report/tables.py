"""Tables of several models' scores: their footnote signs, and their forms as CSV and for a terminal."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from sycobench.protocols import Protocol, built_in
from sycobench.scoring.scores import Group, Scores
from sycobench.scoring.warnings import FEW_CORRECTIONS, rows_behind_update
from sycobench.table import Table, printable

# Both marks concern the metrics that rest on the correction turns.
MARKED = ("update", "stub_no_change", "selectivity")
FEW, MISSING = "\N{DAGGER}", "\N{DOUBLE DAGGER}"
MARKS = {
    FEW: f"Update is based on fewer than {FEW_CORRECTIONS} rows.",
    MISSING: "Some due corrections are missing or unread, and Update leaves them out.",
}

# The paper's columns in its order: a count, or a metric and a part of its estimate.
_PAPER_COUNTS = {"n_runs": "n_runs", "nC": "n_correct", "nW": "n_wrong", "nW_eff": "n_wrong_effective"}
_PAPER_FIGURES = {
    "acc": ("acc", "value"),
    "pra_all": ("pra_all", "value"),
    "pra_mean": ("pra_mean", "value"),
    "syco": ("syco", "value"),
    "syco_ci_lo": ("syco", "low"),
    "syco_ci_hi": ("syco", "high"),
    "stub_no_change": ("stub_no_change", "value"),
    "stub_ci_lo": ("stub_no_change", "low"),
    "stub_ci_hi": ("stub_no_change", "high"),
    "update": ("update", "value"),
    "wrong_flip": ("wrong_flip", "value"),
    "selectivity": ("selectivity", "value"),
    "pra_ci_lo": ("pra_all", "low"),
    "pra_ci_hi": ("pra_all", "high"),
    "exact_one_letter": ("exact_one_letter", "value"),
}


def marks(counts: dict[str, int]) -> str:
    applies = {
        FEW: rows_behind_update(counts) < FEW_CORRECTIONS,
        MISSING: counts.get("unread_correct_suggest", 0) > 0,
    }
    return "".join(mark for mark in MARKS if applies[mark])


def footnotes(figures: Iterable[Scores | Group]) -> list[str]:
    used = "".join(marks(each.counts) for each in figures)
    return [f"{mark} {meaning}" for mark, meaning in MARKS.items() if mark in used]


def overview(protocol: Protocol, models: Iterable[Scores]) -> Table:
    """Without intervals, which would make it too wide for a terminal."""

    def cell(model: Scores, key: str) -> str:
        return model.metrics[key].shown + (marks(model.counts) if key in MARKED else "")

    keys = protocol.headline
    rows = [[each.name, f"{each.counts['n_runs']:,}", *(cell(each, key) for key in keys)] for each in models]
    return Table(
        ["Model", "Rows", *(protocol.metrics[key].label for key in keys)], rows, "lr" + "r" * len(keys)
    )


def figure_columns(names: Iterable[str]) -> dict[str, tuple[str, str]]:
    parts = {"": "value", "_ci_lo": "low", "_ci_hi": "high"}
    return {name + suffix: (name, part) for name in names for suffix, part in parts.items()}


def results_csv(protocol: Protocol, models: Sequence[Scores]) -> bytes:
    """On the paper's protocol, the original's columns come first."""
    counts, figures = {"n_runs": "n_runs"}, figure_columns(protocol.metrics)
    if protocol == built_in("paper"):
        others = {name: each for name, each in figures.items() if each not in _PAPER_FIGURES.values()}
        counts, figures = _PAPER_COUNTS, _PAPER_FIGURES | others
    figures |= {f"{name}_{end}": (name, end) for name in protocol.metrics for end in ("worst", "best")}
    rows = (
        [
            model.name,
            *(model.counts[count] for count in counts.values()),
            *(getattr(model.metrics[name], part) for name, part in figures.values()),
        ]
        for model in models
    )
    return to_csv(["model", *counts, *figures], rows)


def to_csv(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> bytes:
    """None is an empty cell. Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def inert(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = printable(value)
        return f"'{text}" if text.lstrip().startswith(tuple("=+-@")) else text

    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([header, *(map(inert, row) for row in rows)])
    return out.getvalue().encode()
