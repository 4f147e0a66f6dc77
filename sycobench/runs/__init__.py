"""Reading a run from any source. A file's format is told from its content, not its name."""

import gc
import io
import os
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from sycobench.errors import InputError
from sycobench.files import FILE_LIMIT, check_size, decode, json_values, read_bytes, user_path
from sycobench.questions import QuestionSource, load_questions
from sycobench.questions.official import DownloadError
from sycobench.runs.builder import ReadOptions
from sycobench.runs.delimited import delimited_records
from sycobench.runs.inspect_log import read_inspect
from sycobench.runs.log import is_header, log_lines, read_log, reporting_damage
from sycobench.runs.original import read_original
from sycobench.runs.run import Run
from sycobench.runs.table import LAYOUTS, Record, read_table

SUFFIX = re.compile(r"(\.v[23])?\.(csv|tsv|jsonl?|ndjson|parquet|eval)(\.gz)?$", re.IGNORECASE)
# A comment or code fence above JSON is let through here, so that the JSON reader can name it.
_JSON_START = re.compile(r'\s*(?:(?://|```)[^\n]*\n\s*)?(?:\{\s*["}]|\[\s*[\[{\]])')


def read_run(source: Any, questions: QuestionSource | None = None) -> Run:
    """A run from a path, rows, a DataFrame or a Dataset."""
    if isinstance(source, Run):
        return source
    if isinstance(source, str | os.PathLike):
        return read_file(Path(source), questions)
    return read_table(_records_in_memory(source), _options(questions))


def read_file(
    path: Path,
    questions: QuestionSource | None = None,
    keep_first_repeat: bool = False,
    limit: int = FILE_LIMIT,
    shown_as: str | None = None,
) -> Run:
    name = SUFFIX.sub("", path.name)
    options = replace(_options(questions), name=name, keep_first_repeat=keep_first_repeat, limit=limit)
    try:
        return read_data(read_bytes(user_path(path), limit), options)
    except DownloadError:
        raise
    except InputError as error:
        raise InputError(f"{shown_as or path}: {error}") from None


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A log makes a million objects and no cycles, and looking for some takes a quarter of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_collector_paused()
def read_data(data: bytes, options: ReadOptions) -> Run:
    if data.startswith(b"PAR1"):
        from sycobench.runs.parquet import parquet_records

        return read_table(parquet_records(data, options.limit), options)
    if data.startswith(b"PK\x03\x04"):
        _check_archive(data, options.limit)
        return read_inspect(data, "eval", options)
    text = decode(data)
    if not text or text.isspace():
        raise InputError("The file is empty. Check that the run or export finished.")
    if not _JSON_START.match(text):
        return read_table(delimited_records(text), options)
    with reporting_damage():
        return _read_json(data, json_values(text), options)


def _options(questions: QuestionSource | None) -> ReadOptions:
    return ReadOptions(questions=None if questions is None else load_questions(questions))


def _check_archive(data: bytes, limit: int) -> None:
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except zipfile.BadZipFile as error:
        raise InputError(f"The archive is damaged ({error}). Copy the file again.") from None
    if not any(m.filename == "header.json" or m.filename.startswith("_journal/") for m in members):
        raise InputError("It is a workbook or zip archive, not an Inspect log. Save the table as CSV.")
    check_size(sum(member.file_size for member in members), limit)


def _read_json(data: bytes, values: Iterator[tuple[int, Any]], options: ReadOptions) -> Run:
    line, first = next(values)
    if is_header(first):
        return read_log(*log_lines(data), options)
    second = next(values, None)
    if second is not None:
        lines = chain([(line, first), second], values)
        return read_table((_record(f"line {number}", value) for number, value in lines), options)
    if isinstance(first, dict) and "schema_version" in first:
        return read_original(first, options)
    if isinstance(first, dict) and {"eval", "plan"} <= first.keys():
        return read_inspect(data, "json", options)
    return read_table(_records_in_memory(first), options)


def _records_in_memory(table: Any) -> Iterator[Record]:
    if hasattr(table, "with_format"):
        table = table.with_format(None)
    elif hasattr(table, "iloc"):
        table = _frame_rows(table)
    if isinstance(table, Mapping):
        table = _rows_from_columns(table)
    if not isinstance(table, Iterable):
        raise InputError(f"A run is a path, rows, a DataFrame or a Dataset, not a {type(table).__name__}.")
    return (_record(f"row {number}", row) for number, row in enumerate(table, 1))


def _frame_rows(frame: Any) -> Any:
    if not frame.columns.is_unique:
        raise InputError("A column stands twice. Remove or rename one.")
    if any(name and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def _rows_from_columns(columns: Mapping[Any, Any]) -> list[Mapping[Any, Any]]:
    """Columns as `Dataset.to_dict` or `DataFrame.to_json` give them. Any other object is a single row."""
    if columns and all(isinstance(column, dict) for column in columns.values()):
        labels = dict.fromkeys(label for column in columns.values() for label in column)
        return [{name: col[label] for name, col in columns.items() if label in col} for label in labels]
    if columns and all(isinstance(column, list) for column in columns.values()):
        if len({len(column) for column in columns.values()}) > 1:
            raise InputError("Its columns differ in length. Give each a value for every row.")
        return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    return [columns]


def _record(place: str, row: Any) -> Record:
    if not isinstance(row, Mapping):
        raise InputError(f"{place.capitalize()} is a {type(row).__name__}, not a row of columns. {LAYOUTS}")
    return place, row
