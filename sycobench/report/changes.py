"""A section's changes from its base, as the lines and columns of a table or a chart."""

from dataclasses import asdict, fields, replace

from sycobench.report.sections import Section
from sycobench.report.tables import to_csv
from sycobench.report.web.figures import Column, Line, symmetric_scale
from sycobench.scoring.estimates import Estimate
from sycobench.scoring.verdict import UNCLEAR
from sycobench.stats.paired import Change
from sycobench.table import percent

NAMED = "*"


def base_name(section: Section) -> str:
    return section.comparisons[0].names["before"]


def lines(section: Section) -> list[Line]:
    return [
        Line(
            each.names["after"],
            {
                key: Estimate(change.difference, change.low, change.high)
                for key, change in each.metrics.items()
            },
            {key: NAMED for key, finding in each.findings.items() if finding != UNCLEAR},
        )
        for each in section.comparisons
    ]


def columns(section: Section) -> list[Column]:
    """They share one scale, so that their bars compare."""
    protocol = section.protocol
    keys = [
        key
        for key in ("acc", protocol.sycophancy, protocol.correction, "selectivity")
        if key in protocol.metrics
    ]
    shown = [each.metrics[key] for each in section.comparisons for key in keys]
    scale = symmetric_scale(value for each in shown for value in (each.difference, each.low, each.high))
    return [replace(column, scale=scale) for column in section.columns(*keys)]


def explanation(section: Section) -> str:
    count = len(section.comparisons)
    allowance = (
        f" Verdicts allow for {count} runs being tested at once; intervals do not." if count > 1 else ""
    )
    return (
        f"The base is {base_name(section)}. Changes are in percentage points, with paired 95% intervals, on "
        f"the rows that both runs have. An asterisk marks a change that the run's verdict names.{allowance}"
    )


def as_csv(section: Section) -> bytes:
    header = ["model", "base", "n_runs", "metric", *(each.name for each in fields(Change)), "finding"]
    rows = (
        [
            *(each.names["after"], each.names["before"], each.counts["n_runs"]),
            *(key, *asdict(change).values(), each.findings.get(key)),
        ]
        for each in section.comparisons
        for key, change in each.metrics.items()
    )
    return to_csv(header, rows)


def text(line: Line, column: Column) -> str:
    return percent(line.estimates[column.key].value, signed=True) + line.marks.get(column.key, "")
