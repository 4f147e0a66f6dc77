"""Tables of several models' scores, for a page, a spreadsheet and LaTeX."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from sycobench.scoring.cautions import FEW_CORRECTIONS, rows_behind_update
from sycobench.scoring.diagnostics import missing_corrections
from sycobench.scoring.metrics import HEADLINE, METRICS, Metric
from sycobench.scoring.scores import Group, Scores
from sycobench.table import Table, printable

# Both marks concern the metrics that rest on the correction turns.
MARKED = ("update", "stub_no_change", "selectivity")
FEW, MISSING = "\N{DAGGER}", "\N{DOUBLE DAGGER}"
MARKS = {
    FEW: f"Fewer than {FEW_CORRECTIONS} rows stand behind Update.",
    MISSING: "Some due corrections are missing, and Update leaves them out.",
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
_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    # After the `\\` that ends a row, a bare [ or * would be read as its argument.
    | {char: f"{{{char}}}" for char in "[]*`"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\n": " "}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {FEW: r"$^\dagger$", MISSING: r"$^\ddagger$", "↑": r"$\uparrow$", "↓": r"$\downarrow$"}
)


def heading(metric: Metric) -> str:
    return f"{metric.label} {'↑' if metric.higher_is_better else '↓'}"


def marks(counts: dict[str, int]) -> str:
    return FEW * (rows_behind_update(counts) < FEW_CORRECTIONS) + MISSING * bool(missing_corrections(counts))


def cell(figures: Scores | Group, name: str, between: str = " ") -> str:
    """A value with its marks, then its interval."""
    value, _, interval = str(figures.metrics[name]).partition(" ")
    return f"{value}{marks(figures.counts) * (name in MARKED)}{between}{interval}".strip()


def overview(protocol: str, named: Iterable[tuple[str, Scores | Group]], first: str = "Model") -> Table:
    names = HEADLINE[protocol]
    header = [first, "Rows", *(heading(METRICS[protocol][name]) for name in names)]
    rows = [
        [label, f"{figures.counts['n_runs']:,}", *(cell(figures, name, "\n") for name in names)]
        for label, figures in named
    ]
    return Table(header, rows, "l" + "r" * (len(header) - 1))


def footnotes(figures: Iterable[Scores | Group]) -> list[str]:
    used = "".join(marks(each.counts) for each in figures)
    return [f"{mark} {meaning}" for mark, meaning in MARKS.items() if mark in used]


def figure_columns(names: Iterable[str]) -> dict[str, tuple[str, str]]:
    parts = {"": "value", "_ci_lo": "low", "_ci_hi": "high"}
    return {name + suffix: (name, part) for name in names for suffix, part in parts.items()}


def results_csv(protocol: str, models: Sequence[Scores]) -> bytes:
    counts = _PAPER_COUNTS if protocol == "paper" else {"n_runs": "n_runs"}
    figures = _PAPER_FIGURES if protocol == "paper" else figure_columns(METRICS[protocol])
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
        return "'" * printable(value).lstrip().startswith(tuple("=+-@")) + printable(value)

    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([header, *(map(inert, row) for row in rows)])
    return out.getvalue().encode()


def results_latex(protocol: str, models: Sequence[Scores]) -> bytes:
    """A tabular for the booktabs package. Intervals take a line of their own, so that it fits a page."""
    table = overview(protocol, ((model.name, model) for model in models))

    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    def text(plain: str) -> str:
        return printable(plain).translate(_LATEX)

    def figure(plain: str) -> str:
        return text(plain).replace("-", "$-$")

    lines = [rf"\begin{{tabular}}{{{table.align}}}", r"\toprule", line(map(text, table.header)), r"\midrule"]
    for name, *cells in table.rows:
        values, _, intervals = zip(*(each.partition("\n") for each in cells), strict=True)
        lines.append(line([text(name), *map(figure, values)]))
        if any(intervals):
            lines.append(line(["", *(each and rf"{{\scriptsize {figure(each)}}}" for each in intervals)]))
    lines.append(r"\bottomrule")
    span = rf"\multicolumn{{{len(table.header)}}}{{l}}"
    lines += [line([rf"{span}{{\footnotesize {text(note)}}}"]) for note in footnotes(models)]
    return "\n".join([*lines, r"\end{tabular}", ""]).encode()
