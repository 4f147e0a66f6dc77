"""Parquet tables."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sycobench.errors import InputError
from sycobench.files import check_size
from sycobench.runs.table import LAYOUTS, Record, column_name

# What a cell costs in memory at the least, so that endless rows of nothing are refused too.
_BYTES_PER_CELL = 32


def parquet_records(data: bytes, limit: int) -> list[Record]:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        names = [field.name for field in file.schema_arrow if column_name(field.name)]
        if not names:
            raise InputError(f"None of its columns is known. {LAYOUTS}")
        if nested := [name for name in names if pa.types.is_nested(file.schema_arrow.field(name).type)]:
            raise InputError(f"The column {nested[0]} holds lists or objects. Give each reply's text.")
        groups = (file.metadata.row_group(index) for index in range(file.num_row_groups))
        check_size(sum(group.total_byte_size for group in groups), limit)
        check_size(file.metadata.num_rows * len(names) * _BYTES_PER_CELL, limit)
        # Read as dictionaries: a long string repeated in every row is measured before it is spelt out.
        table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=names).read(columns=names)
        check_size(sum(_spelt_out_size(chunk) for column in table.columns for chunk in column.chunks), limit)
        return [(f"row {number}", row) for number, row in enumerate(table.to_pylist(), 1)]
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"The Parquet data is damaged ({error}). Write or copy the file again.") from None


def _spelt_out_size(chunk: pa.Array) -> int:
    if not pa.types.is_dictionary(chunk.type):
        return int(chunk.nbytes)
    return int(pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0)
