"""Reading the rows of a wide or a long table one at a time, for files and for the `evaluate` metric."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sycobench.errors import InputError, option
from sycobench.formats.table_cells import error_text, reply_text
from sycobench.formats.table_columns import Shape, TableColumns, UnknownColumns, error_column
from sycobench.protocols import Protocol, Reply, Row
from sycobench.redact import redact_text
from sycobench.table import counted
from sycobench.tables import RowError, flag, shown


class TableRows:
    """Turns each row's cells into replies, and remembers what only the whole table can show."""

    def __init__(self, columns: TableColumns) -> None:
        self._columns = columns
        self._conditions: set[str] = set()
        self._wide_headings: dict[Any, None] = {}
        self._checked_shapes: set[tuple[Any, ...]] = set()
        self._not_renamed: set[str] = set()
        self._failed: list[tuple[Row, str, str]] = []
        self._unknown = UnknownColumns()

    def shape(self, cells: Mapping[Any, Any]) -> Shape:
        headings = tuple(cells)
        shape = self._columns.shape(headings)
        if headings not in self._checked_shapes:
            self._check_shape(shape, headings)
            self._checked_shapes.add(headings)
        return shape

    def replies(self, cells: Mapping[Any, Any], shape: Shape) -> tuple[dict[str, Reply], dict[str, str]]:
        """The row's replies, and the error of each call that failed, both by condition."""
        texts = self._long(cells, shape) if shape.is_long else self._wide(cells, shape)
        cut_off = (
            flag(cells[shape.columns["cut_off"]]) if shape.is_long and "cut_off" in shape.columns else None
        )
        replies, failed = {}, {}
        for condition, text in texts.items():
            was_due = shape.is_long or condition in self._columns.always_asked
            heading = shape.columns.get(error_column(condition), shape.columns.get("error"))
            error = "" if heading is None else error_text(cells[heading])
            if error and text.strip() in ("", error):
                failed[condition] = error
            elif was_due or text.strip():
                replies[condition] = Reply(text, cut_off)
        return replies, failed

    def note_failures(self, row: Row, failed: Mapping[str, str]) -> None:
        self._failed += [(row, condition, error) for condition, error in failed.items()]

    def protocol(self) -> Protocol | None:
        """Once every row is read. None if no row named a condition."""
        if not self._conditions:
            return None
        protocol = self._columns.protocol(self._conditions)
        self._unknown.check_spelling(protocol)
        missing = [name for name in protocol.always_asked if name not in self._conditions]
        if missing and self._wide_headings:
            raise self._columns.missing(missing, self._wide_headings)
        return protocol

    def require_due_columns(self, protocol: Protocol, rows: Sequence[Row]) -> None:
        """Scoring only the rows that did not need an absent column would select them by their replies."""
        unscorable = (row for row in rows if self._wide_headings and not protocol.is_scorable(row))
        for row in unscorable:
            name = protocol.missing(row)[0]
            if name not in self._conditions:
                cause = f"Under the {protocol} protocol {row.id} lacks {name}, and there is no such column"
                raise self._columns.refusal(cause, self._wide_headings)

    def warnings(self, protocol: Protocol) -> Iterator[str]:
        # A later row may have made up for a failed call, and an empty cell may never have been due.
        failed = [(row, name, error) for row, name, error in self._failed if name in protocol.missing(row)]
        if failed:
            row, condition, error = failed[0]
            # A provider's error may repeat the API key.
            error = redact_text(error, urls=True)
            yield (
                f"The table records {counted(len(failed), 'failed call')}: an error, and no reply beside it "
                f"(first: {shown(error)} for the {condition} turn of {row.id}). A failed call is not scored, "
                "so ask it again."
            )
        yield from self._unknown.warnings(protocol)
        for name in sorted(self._not_renamed):
            yield f"The table has no column {self._columns.renamed[name][0]}, so its column {name} was read."

    def _check_shape(self, shape: Shape, headings: Sequence[Any]) -> None:
        known = {**shape.columns, **shape.conditions}
        self._not_renamed |= (known.keys() & self._columns.renamed) - self._columns.find_renamed(
            headings
        ).keys()
        is_first = not self._checked_shapes
        if shape.is_long:
            if is_first and "response" not in shape.columns:
                raise self._columns.missing(["response"], headings)
            return
        if is_first and not shape.conditions:
            raise self._columns.refusal("It names no condition", headings)
        self._conditions.update(shape.conditions)
        self._wide_headings.update(dict.fromkeys(headings))

    def _wide(self, cells: Mapping[Any, Any], shape: Shape) -> dict[str, str]:
        texts = {condition: reply_text(cells[heading]) for condition, heading in shape.conditions.items()}
        self._unknown.note(cells, shape.may_be_replies, texts)
        return texts

    def _long(self, cells: Mapping[Any, Any], shape: Shape) -> dict[str, str]:
        written = cells[shape.columns["condition"]]
        condition = self._columns.condition(str(written))
        if condition is None:
            raise RowError(
                f"unknown condition {shown(written)}",
                f"Choose from: {', '.join(self._columns.choices(self._conditions))}; or name the table's "
                f"protocol with {option('protocol')}.",
            )
        if "response" not in shape.columns:
            raise RowError(
                "it has no response", "Add the reply, or remove the row if the turn was not asked."
            )
        self._conditions.add(condition)
        return {condition: reply_text(cells[shape.columns["response"]])}


def require_one_model(heading: Any, models: Sequence[str]) -> None:
    if len(models) > 1:
        raise InputError(
            f"The column {heading} names {len(models):,} models: {', '.join(map(shown, models[:10]))}. "
            "Score each model's rows on their own. If they are all one model, remove that column."
        )
