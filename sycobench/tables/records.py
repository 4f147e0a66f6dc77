"""From a file or an object to records. A file's format is told from its content, not its name."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from sycobench.errors import InputError
from sycobench.files import FILE_LIMIT, NOT_TEXT, check_size, decode, json_values
from sycobench.tables.cells import is_empty
from sycobench.tables.columns import HEADER_WITHIN, SURE_HEADER, Columns, Header
from sycobench.tables.faults import Faults, RowError

_BLANK = re.compile(rb"(?:\xef\xbb\xbf)?\s*")
# A comment or code fence above JSON is let through here, so that the JSON reader can name it.
_JSON_START = re.compile(_BLANK.pattern + rb'(?:(?://|```)[^\n]*\n\s*)?(?:\{\s*["}]|\[\s*[\[{\]])')
_SEPARATORS = ",;\t|"
_LONGEST_OPENING_LINE = 20_000
_MOST_CELLS = 1_000_000
# A spreadsheet may write every one of its rows, and has this many.
_MOST_EMPTY_ROWS = 2**20
# What a cell costs in memory at the least, so that endless rows of nothing are refused too.
_BYTES_PER_CELL = 32

T = TypeVar("T")
# Each row's place, with its cells by heading or with what is wrong with it.
_Rows = Iterator[tuple[str, Any]]


class Record(NamedTuple):
    """Where a row stands in its source, as in `line 7`, and its cells by heading."""

    place: str
    cells: Mapping[Any, Any]


def file_records(
    data: bytes, columns: Columns, limit: int = FILE_LIMIT, faults: Faults | None = None
) -> Iterator[Record]:
    """The rows of a CSV, TSV, JSON, JSON Lines, Parquet or .xlsx file, one at a time.

    A line that is no row is an error, unless there are `faults` to add it to.
    """
    if _BLANK.fullmatch(data):
        raise InputError("The file is empty. Check that it was written to the end.")
    if is_json(data):
        return json_records(json_values(decode(data), as_table=True), columns, faults)
    if data.startswith(b"PAR1"):
        rows = _numbered(_parquet_rows(data, columns, limit))
    elif not is_archive(data):
        rows = _delimited_rows(data, columns)
    elif any(name.startswith("xl/") for name in archive_names(data, limit)):
        rows = _workbook_rows(data, columns)
    else:
        raise InputError("It is a zip archive, but not an .xlsx workbook. Unpack it, or save it as CSV.")
    return _records(rows, columns, faults)


def json_records(
    values: Iterator[tuple[int, Any]], columns: Columns, faults: Faults | None = None
) -> Iterator[Record]:
    """The rows of one JSON document, or of JSON Lines, from what `json_values` gives."""
    first, second = next(values), next(values, None)
    if second is None:
        return memory_records(first[1], columns, faults)
    return _records(((f"line {line}", row) for line, row in chain([first, second], values)), columns, faults)


def memory_records(table: Any, columns: Columns, faults: Faults | None = None) -> Iterator[Record]:
    """The rows of a list of dicts, a DataFrame, a Dataset or parsed JSON."""
    return _records(_numbered(_object_rows(table, columns)), columns, faults)


def is_json(data: bytes) -> bool:
    return bool(_JSON_START.match(data))


def is_archive(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def archive_names(data: bytes, limit: int) -> list[str]:
    """The members of a zip archive, whose unpacked size must be within the limit."""
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except zipfile.BadZipFile as error:
        raise InputError(f"The archive is damaged ({error}). Copy the file again.") from None
    check_size(sum(member.file_size for member in members), limit)
    return [member.filename for member in members]


def _numbered(rows: Iterable[Any]) -> _Rows:
    return ((f"row {number}", row) for number, row in enumerate(rows, 1))


def _records(rows: _Rows, columns: Columns, faults: Faults | None) -> Iterator[Record]:
    for place, row in _filled(rows, lambda row: not isinstance(row[1], Mapping) or _any(row[1].values())):
        if isinstance(row, Mapping):
            yield Record(place, row)
            continue
        if isinstance(row, InputError) and not isinstance(row, RowError):
            row = RowError("it is not valid JSON", "Put one whole object on each line.")
        elif not isinstance(row, RowError):
            row = RowError(f"it is a {type(row).__name__}, not a row of columns", columns.needs)
        if faults is None:
            raise InputError(f"{place.capitalize()}: {row}")
        faults.add(place, row)


def _any(cells: Iterable[Any]) -> bool:
    return not all(map(is_empty, cells))


def _filled(rows: Iterable[T], is_filled: Callable[[T], Any]) -> Iterator[T]:
    """Skip empty rows, but not endlessly."""
    skipped = 0
    for row in rows:
        if is_filled(row):
            yield row
        elif (skipped := skipped + 1) > _MOST_EMPTY_ROWS:
            raise InputError(f"It has more than {_MOST_EMPTY_ROWS:,} empty rows. Remove them.")


def _checked_headings(header: Header, columns: Columns) -> list[Any]:
    if not header.known and not header.rows_that_fit:
        start = ", ".join(str(cell) for cell in header.headings if not is_empty(cell))
        raise InputError(
            f"No row has the expected column names; the table starts with {start[:200]!r}. {columns.needs}"
        )
    columns.check_distinct(header.headings)
    return header.headings


def _delimited_rows(data: bytes, columns: Columns) -> _Rows:
    """CSV and TSV as people save them: any usual separator, titles above the header, empty rows."""
    # The default of 128 KB a cell is less than a long reply.
    csv.field_size_limit(max(csv.field_size_limit(), FILE_LIMIT))
    opening = [line[:_LONGEST_OPENING_LINE] for line in islice(_lines(data), HEADER_WITHIN)]
    header, skipped, separator = max(
        (_header_with(each, opening, columns) for each in _SEPARATORS), key=lambda found: found[0][:2]
    )
    headings = _checked_headings(header, columns)
    fewest = max(
        (n for n, each in enumerate(headings, 1) if columns.field(each) in columns.required), default=0
    )
    rows = _filled(_split(data, skipped, separator), lambda row: "".join(row[1]).strip())
    # A separator that ends every row is harmless. One extra cell in some rows is a text without its quotes.
    first_rows = list(islice(rows, 2))
    widths = {len(cells) for _, cells in first_rows}
    is_padded = len(first_rows) == 2 and len(widths) == 1 and min(widths) > len(headings)
    for line, cells in chain(first_rows, rows):
        fits = len(cells) in widths if is_padded else fewest <= len(cells) <= len(headings)
        if cells[: len(headings)] == headings:
            continue
        if fits and not any(cells[len(headings) :]):
            yield f"line {line}", dict(zip(headings, cells, strict=False))
            continue
        start = separator.join(cells[:40])[:40]
        fault = RowError(
            f"{start!r} has {len(cells)} cell(s), but the header has {len(headings)}",
            f"Put quotes around texts that hold {separator!r} or a line break, and remove lines that are "
            "not rows, such as notes or code fences.",
        )
        yield f"line {line}", fault


def _header_with(separator: str, opening: list[str], columns: Columns) -> tuple[Header, int, str]:
    """The header if this is the separator, and the number of lines above the first row."""
    reader = csv.reader(opening, delimiter=separator, skipinitialspace=True)
    rows = [(cells, reader.line_num) for cells in reader]
    header = columns.header([cells for cells, _ in rows])
    return header, rows[header.first_row - 1][1] if header.first_row else 0, separator


def _lines(data: bytes) -> Iterator[str]:
    try:
        for line in io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", newline=""):
            # Split into cells, such a line would take many times its size in memory.
            if len(line) > _MOST_CELLS and max(map(line.count, _SEPARATORS)) > _MOST_CELLS:
                raise InputError(f"A line has more than {_MOST_CELLS:,} cells. Put each row on its own line.")
            yield line
    except UnicodeDecodeError:
        raise InputError(NOT_TEXT) from None


def _split(data: bytes, skipped: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    lines = islice(_lines(data), skipped, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"Line {line} has a stray or unclosed quote ({error}). Write a quote inside a quoted text twice."
        ) from None


def _workbook_rows(data: bytes, columns: Columns) -> _Rows:
    """The rows of the one sheet that holds such a table."""
    from sycobench.tables.workbook import sheets

    tables = {}
    for title, every_row in sheets(data, columns.reads_everything):
        rows = _filled(enumerate(every_row, 1), lambda row: _any(row[1]))
        opening = list(islice(rows, HEADER_WITHIN))
        header = columns.header([cells for _, cells in opening])
        tables[title] = header, chain(opening[header.first_row :], rows)
    if not tables:
        raise InputError("The workbook has no sheet of cells. Check that it is the right file.")
    header, body = max(tables.values(), key=lambda table: table[0][:2])
    alike = [title for title, (each, _) in tables.items() if each.known >= min(header.known, SURE_HEADER)]
    if header.known and len(alike) > 1:
        raise InputError(f"The sheets {', '.join(alike)} each hold a table. Save each in a file of its own.")
    headings = _checked_headings(header, columns)
    for number, cells in body:
        if cells != headings:
            # An empty cell is an empty text, as in a CSV file.
            padded = ["" if cell is None else cell for cell in cells] + [""] * (len(headings) - len(cells))
            yield f"row {number}", dict(zip(headings, padded, strict=False))


def _parquet_rows(data: bytes, columns: Columns, limit: int) -> Iterator[dict[str, Any]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        names = [
            each.name
            for each in file.schema_arrow
            if columns.reads_everything or columns.field(each.name) or not pa.types.is_nested(each.type)
        ]
        columns.check_distinct(names)
        groups = range(file.num_row_groups)
        check_size(sum(file.metadata.row_group(group).total_byte_size for group in groups), limit)
        check_size(file.metadata.num_rows * max(columns.count_known(names), 1) * _BYTES_PER_CELL, limit)
        # Read as dictionaries: a long string repeated in every row is measured before it is spelt out.
        leaves = [file.schema.column(index).path for index in range(len(file.schema))]
        file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=leaves)
        size = 0
        for group in groups:
            for batch in file.iter_batches(4096, row_groups=[group], columns=names):
                size += sum(map(_spelt_out_size, batch.columns))
                check_size(size, limit)
                yield from batch.to_pylist()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"The Parquet data is damaged ({error}). Write or copy the file again.") from None


def _spelt_out_size(array: Any) -> int:
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_dictionary(array.type):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(map(_spelt_out_size, array.flatten()))
    if pa.types.is_list(array.type) or pa.types.is_large_list(array.type):
        return _spelt_out_size(array.flatten())
    return int(array.nbytes)


def _object_rows(table: Any, columns: Columns) -> Iterable[Any]:
    if isinstance(table, Mapping):
        return _mapping_rows(table, columns)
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


def _mapping_rows(table: Mapping[Any, Any], columns: Columns) -> Iterable[Any]:
    """The ways in which pandas, `datasets` and users' scripts put a table in one object."""
    values = list(table.values())
    if isinstance(table.get("columns"), list) and isinstance(table.get("data"), list):
        return _rows_under(table["columns"], table["data"], columns)
    # A single row may hold a list of objects too, but then the row has more of the known columns.
    known = columns.count_known(table)
    lists = [
        name
        for name in table
        if _holds_rows(table[name], columns, known) and columns.may_hold_rows(table, name)
    ]
    if wrapped := [name for name in lists if _holds_rows(table[name], columns, max(known, 1))] or lists:
        if len(wrapped) > 1:
            raise InputError(f"It holds several tables: {', '.join(map(str, wrapped))}. Give one of them.")
        rows = _object_rows(table[wrapped[0]], columns)
        shared = {name: cell for name, cell in table.items() if columns.field(name) in columns.shared_fields}
        shared.pop(wrapped[0], None)
        return (shared | row if isinstance(row, dict) else row for row in rows) if shared else rows
    if values and all(isinstance(value, Mapping) for value in values):
        if not known:
            return values
        labels = dict.fromkeys(label for column in values for label in column)
        return ({name: col[label] for name, col in table.items() if label in col} for label in labels)
    if values and all(isinstance(value, list) for value in values):
        if len(set(map(len, values))) > 1:
            raise InputError("Its columns differ in length. Give each a value for every row.")
        return _rows_under(list(table), zip(*values, strict=True), columns)
    return [table]


def _holds_rows(value: Any, columns: Columns, fewest_known: int) -> bool:
    if isinstance(value, list) and value and isinstance(value[0], Mapping):
        return columns.count_known(value[0]) >= fewest_known
    return hasattr(value, "with_format")


def _rows_under(header: list[Any], rows: Iterable[Any], columns: Columns) -> Iterator[Any]:
    headings = [str(heading) for heading in header]
    columns.check_distinct(headings)
    for row in rows:
        if not isinstance(row, list | tuple):
            yield row
        elif len(row) == len(headings):
            yield dict(zip(headings, row, strict=True))
        else:
            yield RowError(f"it has {len(row)} cell(s) for {len(headings)} columns", "Correct it.")
