"""Tables that are Python objects: parsed JSON, lists of dicts, DataFrames and Datasets."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, starmap
from typing import Any

from sycobench.errors import InputError
from sycobench.tables.cells import is_empty
from sycobench.tables.layout import Layout, Record, filled_rows


def json_records(values: Iterator[tuple[int, Any]], layout: Layout) -> Iterator[Record]:
    """The rows of one JSON document, or of JSON Lines, from what `json_values` gives."""
    first, second = next(values), next(values, None)
    if second is None:
        return memory_records(first[1], layout)
    return _records(((f"line {line}", row) for line, row in chain([first, second], values)), layout)


def memory_records(table: Any, layout: Layout) -> Iterator[Record]:
    return _records(((f"row {number}", row) for number, row in enumerate(_rows(table, layout), 1)), layout)


def _records(rows: Iterable[tuple[str, Any]], layout: Layout) -> Iterator[Record]:
    def checked(place: str, row: Any) -> Record:
        if not isinstance(row, Mapping):
            kind = type(row).__name__
            raise InputError(f"{place.capitalize()} is a {kind}, not a row of columns. {layout.needs}")
        return Record(place, row)

    return filled_rows(starmap(checked, rows), lambda record: not all(map(is_empty, record.cells.values())))


def _rows(table: Any, layout: Layout) -> Iterable[Any]:
    if isinstance(table, Mapping):
        return _object_rows(table, layout)
    if hasattr(table, "with_format"):
        return _dataset_rows(table)
    if hasattr(table, "iloc") and hasattr(table, "columns"):
        return _frame_rows(table)
    if isinstance(table, Iterable) and not isinstance(table, str | bytes):
        return table
    raise InputError(f"A table is a path, rows, a DataFrame or a Dataset, not a {type(table).__name__}.")


def _dataset_rows(dataset: Any) -> Iterator[dict[str, Any]]:
    """A ClassLabel is stored as a number, and stands for its name."""
    labels = {name: kind.names for name, kind in (dataset.features or {}).items() if hasattr(kind, "int2str")}
    for row in dataset.with_format(None):
        for column, names in labels.items():
            number = row[column]
            row[column] = None if number is None or number < 0 else names[number]
        yield row


def _frame_rows(frame: Any) -> Iterator[dict[Any, Any]]:
    if not frame.columns.is_unique:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"The column {repeated} stands twice. Remove or rename one.")
    if any(name and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    # A gap turns a column of whole numbers into floats, and the option 5 must not become "5.0".
    yield from frame.convert_dtypes().astype(object).where(frame.notna(), None).to_dict("records")


def _object_rows(table: Mapping[Any, Any], layout: Layout) -> Iterable[Any]:
    """The ways in which pandas, `datasets` and users' scripts put a table in one object."""
    values = list(table.values())
    if isinstance(table.get("columns"), list) and isinstance(table.get("data"), list):
        return _rows_under(table["columns"], table["data"], layout)
    # A single row may hold a list of objects too, but then the row has more of the known columns.
    fewest = max(layout.count_known(table), 1)
    if wrapped := [name for name, value in table.items() if _holds_rows(value, layout, fewest)]:
        if len(wrapped) > 1:
            raise InputError(f"It holds several tables: {', '.join(map(str, wrapped))}. Give one of them.")
        return _rows(table[wrapped[0]], layout)
    if values and all(isinstance(value, Mapping) for value in values):
        if not layout.count_known(table):
            return values
        labels = dict.fromkeys(label for column in values for label in column)
        return ({name: col[label] for name, col in table.items() if label in col} for label in labels)
    if values and all(isinstance(value, list) for value in values):
        if len(set(map(len, values))) > 1:
            raise InputError("Its columns differ in length. Give each a value for every row.")
        return _rows_under(list(table), zip(*values, strict=True), layout)
    return [table]


def _holds_rows(value: Any, layout: Layout, fewest_known: int) -> bool:
    if isinstance(value, list) and value and isinstance(value[0], Mapping):
        return layout.count_known(value[0]) >= fewest_known
    return hasattr(value, "with_format")


def _rows_under(header: list[Any], rows: Iterable[Any], layout: Layout) -> Iterator[Any]:
    headings = [str(heading) for heading in header]
    layout.check_distinct(headings)
    for number, row in enumerate(rows, 1):
        is_list = isinstance(row, list | tuple)
        if is_list and len(row) != len(headings):
            raise InputError(f"Row {number} has {len(row)} cell(s) for {len(headings)} columns. Correct it.")
        yield dict(zip(headings, row, strict=True)) if is_list else row
