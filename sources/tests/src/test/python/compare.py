"""compare.py EXPECTED FILE...: prints the rows that pyarrow finds in each file, which must be EXPECTED's."""

import sys

import pyarrow.parquet as parquet


def read(path):
    # Arrow's threads can abort the interpreter if they are still at work when it exits.
    table = parquet.ParquetFile(path, pre_buffer=False).read(use_threads=False)
    table.validate(full=True)
    # As text, NaN equals itself and -0.0 differs from 0.0.
    return table.schema, [column.combine_chunks().to_string(window=10**6, container_window=10**6) for column in table], len(table)


expected_schema, expected_columns, _ = read(sys.argv[1])
for path in sys.argv[2:]:
    schema, columns, rows = read(path)
    assert schema.equals(expected_schema), f"{path} has the schema {schema}"
    for name, column, expected in zip(schema.names, columns, expected_columns):
        assert column == expected, f"{path} differs in the column {name}"
    print(rows)
