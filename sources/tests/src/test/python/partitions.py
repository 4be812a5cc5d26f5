"""partitions.py DIRECTORY COLUMN...: prints each row of a partitioned table, with its values as hexadecimal text."""

import sys

import pyarrow.dataset as dataset

table = dataset.dataset(sys.argv[1], partitioning="hive").to_table().sort_by("id")
for row in table.select(sys.argv[2:]).to_pylist():
    print(" ".join("-" if value is None else str(value).encode().hex() for value in row.values()))
