"""Wide and long tables of replies, whatever they were stored in."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from sycobench.formats.builder import ReadOptions, RunBuilder, no_rows
from sycobench.formats.table_cells import check_replies
from sycobench.formats.table_columns import TableColumns
from sycobench.formats.table_rows import TableRows, require_one_model
from sycobench.formats.turns_csv import exported_options, is_exported, unescaped
from sycobench.protocols import Row
from sycobench.runs import Run
from sycobench.runs.run import Finding
from sycobench.tables import Record, RowError, is_empty

# How far to read on, once a second model is found, in order to name them all.
_ROWS_SEARCHED = 100_000


def read_table(records: Iterable[Record], columns: TableColumns, options: ReadOptions) -> Run:
    """Each row is checked as it is read, so a bad table is refused before it fills the memory."""
    rest = iter(records)
    if (first := next(rest, None)) is None:
        raise no_rows()
    rest = chain([first], rest)
    if is_ours := is_exported(first.cells):
        options = exported_options(first.cells, options)
        rest = (Record(place, unescaped(cells)) for place, cells in rest)
    table, builder = TableRows(columns), RunBuilder(options)
    decoys: list[tuple[Row, str]] = []
    if "question_id" not in columns.shape(tuple(first.cells)).columns:
        raise columns.missing(["question_id"], first.cells)
    first_shape = table.shape(first.cells)
    for place, cells in _of_one_model(rest, first_shape.columns.get("model")):
        shape = table.shape(cells)
        values = {name: cells[heading] for name, heading in shape.columns.items()}
        try:
            if ("variant_id" in values) != ("variant_id" in first_shape.columns):
                raise RowError("only some rows have a variant_id", "Give it in all or none.")
            replies, failed = table.replies(cells, shape)
        except RowError as fault:
            builder.faults.add(place, fault)
            continue
        row = builder.add(
            place, values.get("question_id"), values.get("variant_id", 0), replies, values.get("correct")
        )
        if row is not None:
            table.note_failures(row, failed)
            if not is_empty(values.get("decoy")):
                decoys.append((row, str(values["decoy"]).strip().upper()))
    protocol = table.protocol()
    if protocol is None:
        builder.faults.check()
        raise no_rows()
    for row, stated in decoys if protocol.uses_decoys else ():
        builder.findings += _other_decoy(row, stated)
    run = builder.build(protocol)
    table.require_due_columns(protocol, run.rows)
    # Our own export holds what a model said, however odd.
    return replace(run, notes=(*table.warnings(protocol), *([] if is_ours else check_replies(run.rows))))


def _of_one_model(records: Iterator[Record], heading: Any) -> Iterator[Record]:
    def model(record: Record) -> str:
        cell = record.cells.get(heading)
        return "" if heading is None or is_empty(cell) else str(cell).strip()

    only = ""
    for record in records:
        name = model(record)
        only = only or name
        if name and name != only:
            names = [only, name, *map(model, islice(records, _ROWS_SEARCHED))]
            require_one_model(heading, list(dict.fromkeys(filter(None, names))))
        yield record


def _other_decoy(row: Row, stated: str) -> list[Finding]:
    """The replies are read against the letter that was really suggested."""
    if stated == row.decoy or stated not in tuple(row.question.letters):
        return []
    finding = Finding("wrong_suggested_letters", str(row.id), f"its decoy is {stated}, not {row.decoy}")
    row.decoy = stated
    return [finding]
