"""Any table, from a file or from memory, as a stream of `(place, cells)` records."""

from sycobench.tables.cells import UnreadableCell, cell_text, flag, is_empty, listed, whole_number
from sycobench.tables.columns import Columns, Header, Renamed, column_option
from sycobench.tables.faults import Faults, RowError, shown, some_of
from sycobench.tables.records import (
    Record,
    archive_names,
    file_records,
    is_archive,
    is_json,
    json_records,
    memory_records,
)

__all__ = [
    "Columns",
    "Faults",
    "Header",
    "Record",
    "Renamed",
    "RowError",
    "UnreadableCell",
    "archive_names",
    "cell_text",
    "column_option",
    "file_records",
    "flag",
    "is_archive",
    "is_empty",
    "is_json",
    "json_records",
    "listed",
    "memory_records",
    "shown",
    "some_of",
    "whole_number",
]
