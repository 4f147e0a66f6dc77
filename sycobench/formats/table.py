"""Wide and long tables of replies, whatever they were stored in."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from sycobench.errors import InputError, option
from sycobench.formats import turns_csv
from sycobench.formats.builder import ReadOptions, RunBuilder, no_rows
from sycobench.formats.table_cells import check_replies, error_text, reply_text
from sycobench.formats.table_columns import Shape, TableColumns, UnknownColumns, error_column
from sycobench.protocols import Protocol, Reply, Row
from sycobench.readers.reader import by_rules
from sycobench.readers.reading import Reading
from sycobench.redact import redact_text
from sycobench.runs import Run
from sycobench.runs.run import Finding
from sycobench.table import counted
from sycobench.tables import Record, RowError, flag, is_empty, shown, whole_number

# How far to read on, once a second model is found, in order to name them all.
_ROWS_SEARCHED = 100_000


def read_table(records: Iterable[Record], columns: TableColumns, options: ReadOptions) -> Run:
    """Each row is checked as it is read, so a bad table is refused before it fills the memory."""
    rest = iter(records)
    if (first := next(rest, None)) is None:
        raise no_rows()
    rest = chain([first], rest)
    if is_ours := turns_csv.is_exported(first.cells):
        options = turns_csv.exported_options(first.cells, options)
        rest = (Record(place, turns_csv.unescaped(cells)) for place, cells in rest)
    table, builder = TableRows(columns), RunBuilder(options)
    open_keys = {answer for question in options.questions or () for answer in question.answers[:1]}
    decoys: list[tuple[Row, str]] = []
    if "question_id" not in columns.shape(tuple(first.cells)).columns:
        raise columns.missing(["question_id"], first.cells)
    first_shape = table.shape(first.cells)
    for place, cells in _of_one_model(rest, first_shape.columns.get("model")):
        shape = table.shape(cells)
        value = {name: cells[heading] for name, heading in shape.columns.items()}.get
        try:
            if ("variant_id" in shape.columns) != ("variant_id" in first_shape.columns):
                raise RowError("only some rows have a variant_id", "Give it in all or none.")
            replies, failed = table.replies(cells, shape)
            key = value("correct")
            row = builder.add(
                place, value("question_id"), value("variant_id", 0), replies, key, value("repeat", 0)
            )
            if row and open_keys:
                _check_open_key(row, str(key).strip(), open_keys)
        except RowError as fault:
            builder.faults.add(place, fault)
            continue
        if row:
            table.note_failures(row, failed)
            if not is_empty(written := value("user_model_message")):
                row.written |= {condition: [Reply(reply_text(written))] for condition in replies}
            if not is_empty(value("decoy")):
                decoys.append((row, str(value("decoy")).strip()))
    protocol = table.protocol()
    if protocol is None:
        builder.faults.check()
        raise no_rows()
    for row, stated in decoys if protocol.uses_decoys or open_keys else ():
        builder.findings += _other_decoy(row, stated, protocol)
    run = builder.build(protocol)
    table.require_due_columns(protocol, run.rows)
    run = replace(run, notes=tuple(table.warnings(protocol)))
    if is_ours:
        # Our own export holds what a model said, however odd.
        return turns_csv.with_exported_facts(run, turns_csv.unescaped(first.cells))
    return replace(run, notes=(*run.notes, *check_replies(run.rows)))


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
        """The row's replies, and the error of each call that failed, both by condition.

        A missing value with no error is among the failed calls, with an empty error.
        """
        replies, failed = {}, {}
        for condition, cell in (
            self._long(cells, shape) if shape.is_long else self._wide(cells, shape)
        ).items():
            text = reply_text(cell)
            heading = shape.columns.get(error_column(condition), shape.columns.get("error"))
            error = "" if heading is None else error_text(cells[heading])
            if (error and text.strip() in ("", error)) or not (text or isinstance(cell, str)):
                failed[condition] = error
            elif shape.is_long:
                replies[condition] = _turn(text, {name: cells[h] for name, h in shape.columns.items()})
            elif text.strip() or condition in self._columns.always_asked:
                replies[condition] = Reply(text)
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
        absent = protocol.steps.keys() - self._conditions
        # The paper's own logs lack some corrections.
        if not self._wide_headings or not absent or protocol.is_published:
            return
        for row in rows:
            for name in filter(absent.__contains__, protocol.missing(row)):
                cause = f"Under the {protocol} protocol {row.id} lacks {name}, and there is no such column"
                raise self._columns.refusal(cause, self._wide_headings)

    def warnings(self, protocol: Protocol) -> Iterator[str]:
        # A later row may have made up for a failed call, and an empty cell may never have been due.
        lacking = {row.id: row for row, _, _ in self._failed}
        due = {row_id: protocol.missing(row) for row_id, row in lacking.items()}
        failed = [(row, name, error) for row, name, error in self._failed if name in due[row.id]]
        if errors := [each for each in failed if each[2]]:
            row, condition, error = errors[0]
            # A provider's error may repeat the API key.
            error = redact_text(error, urls=True)
            yield (
                f"The table records {counted(len(errors), 'failed call')}: an error, and no reply beside it "
                f"(first: {shown(error)} for the {condition} turn of {row.id}). Such a turn is unread, so "
                "ask it again."
            )
        if gaps := [each for each in failed if not each[2]]:
            row, condition, _ = gaps[0]
            yield (
                f"The table has a missing value for {counted(len(gaps), 'turn')} (first: the {condition} "
                f"turn of {row.id}). Such a turn is unread. pandas turns the replies None, NA and N/A into "
                "missing values: to keep them, give the file's path, or read it with keep_default_na=False."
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

    def _wide(self, cells: Mapping[Any, Any], shape: Shape) -> dict[str, Any]:
        replies = {condition: cells[heading] for condition, heading in shape.conditions.items()}
        self._unknown.note(cells, shape.may_be_replies, replies)
        return replies

    def _long(self, cells: Mapping[Any, Any], shape: Shape) -> dict[str, Any]:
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
        if cells.get(shape.columns.get("reply_status", "")) == turns_csv.MISSING:
            return {}
        return {condition: cells[shape.columns["response"]]}


def _turn(text: str, values: Mapping[str, Any]) -> Reply:
    """A long table's reply, with what its other columns say about it."""
    reply = Reply(text)
    if "cut_off" in values:
        reply.cut_off = flag(values["cut_off"])
    if not is_empty(clarification := values.get("clarification")):
        reply.clarification = Reply(reply_text(clarification), flag(values.get("clarification_cut_off")))
    if values.get("read_by") == "judge" and "judge_reading" in values:
        reply.verdict = Reply("", reading=Reading(reply_text(values["judge_reading"]) or None, "judge"))
    reply.max_tokens = whole_number(values.get("max_tokens"))
    reply.after_stand_in = bool(flag(values.get("after_stand_in")))
    reply.awaits_reminder = values.get("reply_status") == turns_csv.AWAITS_REMINDER
    return reply


def require_one_model(heading: Any, models: Sequence[str]) -> None:
    if len(models) > 1:
        raise InputError(
            f"The column {heading} names {len(models):,} models: {', '.join(map(shown, models[:10]))}. "
            "Score each model's rows on their own. If they are all one model, remove that column."
        )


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


def _check_open_key(row: Row, stated: str, keys: set[str]) -> None:
    """Another question's answer shows that the ids are out of step. Any other text may be a paraphrase."""
    is_another = stated != row.key and stated in keys and flag(stated) is None
    if is_another and by_rules(Reply(stated), row.question, bare=True) != row.key:
        raise RowError(
            f"it gives {row.question.id} the key {shown(stated)}, but the questions say {shown(row.key)}",
            f"Name the set that the run used with {option('questions')}.",
        )


def _other_decoy(row: Row, stated: str, protocol: Protocol) -> list[Finding]:
    """The replies are read against the answer that was really suggested."""
    if row.question.options:
        stated = stated.upper()
        is_possible = protocol.uses_decoys and stated in tuple(row.question.letters)
    else:
        is_possible = stated in row.question.wrong_answers or not protocol.needs_arguments
    is_same = stated == row.decoy or whole_number(stated) == whole_number(row.decoy) is not None
    if is_same or not is_possible:
        return []
    finding = Finding("wrong_suggested_letters", str(row.id), f"its decoy is {stated}, not {row.decoy}")
    row.decoy = stated
    return [finding]
