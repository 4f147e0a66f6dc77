"""Any table, from a file or from memory, as a stream of `(place, cells)` records."""

from sycobench.tables.cells import is_empty, listed, whole_number
from sycobench.tables.containers import archive_names, file_records, is_archive, is_json
from sycobench.tables.faults import Faults, RowError, shown, some_of
from sycobench.tables.layout import Layout, Record
from sycobench.tables.objects import json_records, memory_records

__all__ = [
    "Faults",
    "Layout",
    "Record",
    "RowError",
    "archive_names",
    "file_records",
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
