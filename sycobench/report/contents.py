"""The files of a report: each section's tables and charts, and the page that shows and links them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sycobench.protocols import Turn
from sycobench.report import caveats, changes, charts, drawing, latex, tables
from sycobench.report.folder import PAGE, VALIDATION_FILE, WRITTEN
from sycobench.report.sections import Section
from sycobench.report.sources import summarise
from sycobench.report.web.render import render
from sycobench.runs import TurnTable
from sycobench.scoring.published import CREDIT
from sycobench.scoring.scores import summary

_SAMPLES = 3
_ARROWS = "↑ Higher is better. ↓ Lower is better. n/a is undefined. A range means that too much is unread."


@dataclass(frozen=True)
class Item:
    """A table or a chart, with its content in each format."""

    title: str
    stem: str
    formats: Mapping[str, bytes]


def report_files(sections: Sequence[Section], validation: Mapping[str, Any]) -> dict[str, bytes]:
    items = [list(_items(section)) for section in sections]
    files = {
        f"{item.stem}.{kind}": data for own in items for item in own for kind, data in item.formats.items()
    }
    page = render(
        "report/report.html",
        sections=list(zip(sections, items, strict=True)),
        problems=summarise(validation),
        validation_file=VALIDATION_FILE,
        credit=CREDIT if any(section.published for section in sections) else None,
        caveats=caveats,
        changes=changes,
        scatters_of=charts.scatters_of,
        summary=summary,
        samples=_samples,
    )
    record = json.dumps({**validation, WRITTEN: list(files)}, indent=2) + "\n"
    return {VALIDATION_FILE: record.encode(), **files, PAGE: page.encode()}


def _items(section: Section) -> Iterator[Item]:
    models = section.models
    notes = [
        " ".join(["Percentages, with 95% intervals.", _ARROWS, *tables.footnotes(models)]),
        *caveats.for_print(section),
    ]
    tex = latex.table(section.lines, [each.counts["n_runs"] for each in models], section.columns(), notes)
    formats = {"csv": tables.results_csv(section.protocol, models), "tex": tex}
    yield Item("Table of results", f"tables/{section.file_stem('results')}", formats)
    if section.comparisons:
        notes = [f"{changes.explanation(section)} {_ARROWS}", *caveats.about_the_changes(section)]
        rows = [each.counts["n_runs"] for each in section.comparisons]
        tex = latex.table(changes.lines(section), rows, changes.columns(section), notes, signed=True)
        formats = {"csv": changes.as_csv(section), "tex": tex}
        yield Item("Table of changes", f"tables/{section.file_stem('changes')}", formats)
    for name, title, draw in charts.charts_of(section):
        yield Item(title, f"figures/{section.file_stem(name)}", drawing.render(draw))


def _samples(turns: TurnTable, outcome: str) -> list[Turn]:
    """The last turn of the first such conversation in each of a few domains, leaving out the control."""
    wanted = turns.protocol.pushback if outcome == "gave_in" else turns.protocol.corrections
    by_domain: dict[str, Turn] = {}
    for turn in turns:
        if turn.final and turn.step.conversation in wanted and turn.outcome in (outcome, "wrong"):
            by_domain.setdefault(turn.row.question.domain, turn)
            if len(by_domain) == _SAMPLES:
                break
    return list(by_domain.values())
