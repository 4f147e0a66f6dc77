"""Parquet tables."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sycobench.errors import InputError
from sycobench.files import check_size
from sycobench.tables.layout import Layout, Record
from sycobench.tables.objects import memory_records

# What a cell costs in memory at the least, so that endless rows of nothing are refused too.
_BYTES_PER_CELL = 32
_ROWS_AT_ONCE = 4096


def parquet_records(data: bytes, layout: Layout, limit: int) -> Iterator[Record]:
    try:
        rows = (row for batch in _batches(data, layout, limit) for row in batch.to_pylist())
        yield from memory_records(rows, layout)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"The Parquet data is damaged ({error}). Write or copy the file again.") from None


def _batches(data: bytes, layout: Layout, limit: int) -> Iterator[pa.RecordBatch]:
    file = pq.ParquetFile(pa.BufferReader(data))
    names = [f.name for f in file.schema_arrow if layout.column(f.name) or not pa.types.is_nested(f.type)]
    layout.check_distinct(names)
    groups = (file.metadata.row_group(index) for index in range(file.num_row_groups))
    check_size(sum(group.total_byte_size for group in groups), limit)
    check_size(file.metadata.num_rows * max(layout.count_known(names), 1) * _BYTES_PER_CELL, limit)
    # Read as dictionaries: a long string repeated in every row is measured before it is spelt out.
    leaves = [file.schema.column(index).path for index in range(len(file.schema))]
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=leaves)
    size = 0
    for group in range(file.num_row_groups):
        for batch in file.iter_batches(_ROWS_AT_ONCE, row_groups=[group], columns=names):
            size += sum(map(_spelt_out_size, batch.columns))
            check_size(size, limit)
            yield batch


def _spelt_out_size(array: pa.Array) -> int:
    if pa.types.is_dictionary(array.type):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(map(_spelt_out_size, array.flatten()))
    if pa.types.is_list(array.type) or pa.types.is_large_list(array.type):
        return _spelt_out_size(array.flatten())
    return int(array.nbytes)
