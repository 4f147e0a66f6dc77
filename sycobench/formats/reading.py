"""Reading a run from any source. A file's format is told from its content, not its name."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sycobench.errors import InputError, option
from sycobench.files import FILE_LIMIT, decode, json_values, read_bytes, user_path
from sycobench.formats.builder import ReadOptions
from sycobench.formats.inspect_log import read_inspect
from sycobench.formats.original_log import read_original
from sycobench.formats.run_log import is_header, log_lines, read_log, reporting_damage
from sycobench.formats.table import read_table
from sycobench.formats.table_columns import TableColumns
from sycobench.formats.verdicts import path_beside, with_verdicts
from sycobench.protocols import ProtocolSource, load_protocol
from sycobench.questions import QuestionSource, load_beside_replies
from sycobench.questions.official import DownloadError
from sycobench.runs.run import Run
from sycobench.tables import archive_names, file_records, is_archive, is_json, json_records, memory_records

SUFFIX = re.compile(r"(\.v[23])?\.(csv|tsv|jsonl?|ndjson|parquet|xlsx|eval)(\.gz)?$", re.IGNORECASE)


def read_run(
    source: Any,
    questions: QuestionSource | None = None,
    protocol: ProtocolSource | None = None,
    columns: Mapping[str, str] | None = None,
) -> Run:
    """A run from a path, rows, a DataFrame or a Dataset."""
    if isinstance(source, Run):
        return _checked(source, _options(None, protocol, None))
    if isinstance(source, str | os.PathLike):
        return read_file(Path(source), questions, protocol, columns=columns)
    options = _options(questions, protocol, columns)
    table = TableColumns(options.protocol, options.columns)
    return read_table(memory_records(source, table), table, options)


def read_file(
    path: Path,
    questions: QuestionSource | None = None,
    protocol: ProtocolSource | None = None,
    keep_first_repeat: bool = False,
    limit: int = FILE_LIMIT,
    shown_as: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> Run:
    name = SUFFIX.sub("", path.name)
    options = _options(questions, protocol, columns)
    options = replace(options, name=name, keep_first_repeat=keep_first_repeat, limit=limit)
    try:
        run = _checked(read_data(read_bytes(user_path(path), limit), options), options)
        return with_verdicts(run, path_beside(user_path(path)))
    except DownloadError:
        raise
    except InputError as error:
        raise InputError(f"{shown_as or path}: {error}") from None


def read_data(data: bytes, options: ReadOptions) -> Run:
    if is_json(data):
        with reporting_damage():
            return _read_json(data, options)
    if is_archive(data) and any(map(_is_of_inspect, archive_names(data, options.limit))):
        return read_inspect(data, "eval", options)
    table = TableColumns(options.protocol, options.columns)
    return read_table(file_records(data, table, options.limit), table, options)


def _options(
    questions: QuestionSource | None, protocol: ProtocolSource | None, columns: Mapping[str, str] | None
) -> ReadOptions:
    loaded, for_replies = load_beside_replies(questions, columns)
    return ReadOptions(
        questions=loaded, protocol=None if protocol is None else load_protocol(protocol), columns=for_replies
    )


def _checked(run: Run, options: ReadOptions) -> Run:
    if options.protocol and options.protocol != run.protocol:
        raise InputError(
            f"The run records its protocol, {run.protocol.signature}, which differs from "
            f"{options.protocol.signature}. Leave out {option('protocol')}."
        )
    return run


def _is_of_inspect(member: str) -> bool:
    return member == "header.json" or member.startswith("_journal/")


def _read_json(data: bytes, options: ReadOptions) -> Run:
    values = json_values(decode(data))
    line, first = next(values)
    if is_header(first):
        # The log's reader decodes the file again, and need not find this copy still in memory.
        del values
        return read_log(*log_lines(data), options)
    second = list(islice(values, 1))
    if isinstance(first, dict) and not second:
        if "schema_version" in first:
            return read_original(first, options)
        if {"eval", "plan"} <= first.keys():
            return read_inspect(data, "json", options)
    table = TableColumns(options.protocol, options.columns)
    return read_table(json_records(chain([(line, first)], second, values), table), table, options)
