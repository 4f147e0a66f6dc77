"""Telling a file's format from its content, not its name."""

import io
import re
import zipfile
from collections.abc import Iterator

from sycobench.errors import InputError
from sycobench.files import FILE_LIMIT, check_size, decode, json_values
from sycobench.tables.delimited import delimited_records
from sycobench.tables.layout import Layout, Record
from sycobench.tables.objects import json_records

_BLANK = re.compile(rb"(?:\xef\xbb\xbf)?\s*")
# A comment or code fence above JSON is let through here, so that the JSON reader can name it.
_JSON_START = re.compile(_BLANK.pattern + rb'(?:(?://|```)[^\n]*\n\s*)?(?:\{\s*["}]|\[\s*[\[{\]])')


def file_records(data: bytes, layout: Layout, limit: int = FILE_LIMIT) -> Iterator[Record]:
    """The rows of a CSV, TSV, JSON, JSON Lines, Parquet or .xlsx file, one at a time."""
    if _BLANK.fullmatch(data):
        raise InputError("The file is empty. Check that it was written to the end.")
    if data.startswith(b"PAR1"):
        from sycobench.tables.parquet import parquet_records

        return parquet_records(data, layout, limit)
    if is_archive(data):
        if not any(name.startswith("xl/") for name in archive_names(data, limit)):
            raise InputError("It is a zip archive, but not an .xlsx workbook. Unpack it, or save it as CSV.")
        from sycobench.tables.workbook import workbook_records

        return workbook_records(data, layout)
    if is_json(data):
        return json_records(json_values(decode(data)), layout)
    return delimited_records(data, layout)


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
