"""arrow_copies.py DIRECTORY STREAM...: compares each stream with its copy NAME.arrow or NAME.parquet in the directory.

Prints the name of each copy that it has compared. Beside a Parquet copy it leaves NAME.pyarrow, its own copy of those columns.
"""

import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as parquet

PLAIN = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20, 0),
    pa.large_string(): pa.string(),
    pa.string_view(): pa.string(),
    pa.large_binary(): pa.binary(),
    pa.binary_view(): pa.binary(),
    pa.date64(): pa.date32(),
}


def plain(field):
    """The field without what is only an encoding."""
    kind = field.type
    if pa.types.is_dictionary(kind):
        return plain(field.with_type(kind.value_type))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return field.with_type(pa.list_(plain(kind.value_field)))
    return field.with_type(PLAIN.get(kind, kind))


def read_parquet(path):
    # Arrow's threads can abort the interpreter if they are still at work when it exits.
    return parquet.ParquetFile(path, pre_buffer=False).read(use_threads=False)


def compare(path, found, expected):
    found.validate(full=True)
    assert found.schema.equals(expected.schema), f"{path} has the schema\n{found.schema}\nand not\n{expected.schema}"
    for name, column, expected_column in zip(found.column_names, found.columns, expected.columns):
        assert column.equals(expected_column), f"{path} differs in the column {name}"
    print(path.name)


for stream in map(Path, sys.argv[2:]):
    table = pa.ipc.open_stream(stream).read_all()
    fields = [plain(field) for field in table.schema]
    table = pa.Table.from_arrays([column.cast(field.type) for column, field in zip(table.columns, fields)], schema=pa.schema(fields))
    base = Path(sys.argv[1]) / stream.name
    if (copy := base.with_suffix(".arrow")).exists():
        compare(copy, pa.ipc.open_file(copy, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all(), table)
    if (copy := base.with_suffix(".parquet")).exists():
        parquet.write_table(table, base.with_suffix(".pyarrow"))
        compare(copy, read_parquet(copy), read_parquet(base.with_suffix(".pyarrow")))
