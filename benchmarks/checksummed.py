"""checksummed.py FILE: saves a Parquet file again in two copies that differ only in page checksums."""

import sys
from pathlib import Path

import pyarrow.parquet as pq

original = Path(sys.argv[1])
table = pq.read_table(original)
for name, checksums in (("unchecked", False), ("checked", True)):
    pq.write_table(table, original.with_stem(f"{original.stem}-{name}"), write_page_checksum=checksums)
