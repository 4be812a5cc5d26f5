"""shapes.py DIRECTORY [SHAPE...]: writes the tables of the `shapes` benchmark that are missing.

Each table is saved as DIRECTORY/SHAPE/VARIANT/*.parquet, by pyarrow and by DuckDB, at their defaults
and with zstd. Every value is a hash of its row and column, so each run writes the same rows.
"""

import shutil
import sys
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

MACROS = """
CREATE MACRO pick(id, seed, bound) AS (hash(hash(id) // 2 + seed) % bound::UBIGINT)::BIGINT;
CREATE MACRO fraction(id, seed) AS pick(id, seed, 1000000000000) / 1e12;
CREATE MACRO sparse(id, seed, percent, value) AS CASE WHEN pick(id, seed + 1000, 100) >= percent THEN value END;
CREATE MACRO word(id, seed, count) AS
  translate(pick(pick(id, seed, count), 0, 10 ** (3 + pick(id, seed, count) % 7))::VARCHAR, '0123456789', 'etaoinsrld');
CREATE MACRO words(id, seed, count) AS
  array_to_string([word(id * 64 + n, seed, 5000) FOR n IN range(count)], ' ');
CREATE MACRO moment(id, seed) AS make_timestamp(1700000000000000 + id * 1000000 + pick(id, seed, 1000000));
CREATE MACRO day(id, seed) AS DATE '2015-01-01' + pick(id, seed, 3650)::INTEGER;
"""

NUMBERS = """
  sparse(id, 1, 10, pick(id, 1, 100)::INTEGER) AS quantity,
  sparse(id, 2, 1, pick(id, 2, 50000000)::INTEGER) AS customer,
  sparse(id, 3, 20, pick(id, 3, 1000000000000)) AS bytes,
  sparse(id, 4, 5, pick(id, 4, 20000) / 100) AS price,
  sparse(id, 5, 50, fraction(id, 5)) AS score,
  sparse(id, 6, 10, fraction(id, 6)::FLOAT) AS weight,
  sparse(id, 7, 90, pick(id, 7, 1000)) AS error
"""

STRINGS = """
  md5(id::VARCHAR) AS token,
  'https://example.com/' || word(id, 1, 50) || '/' || word(id, 2, 5000) || '?session=' || pick(id, 3, 1e15) AS url,
  sparse(id, 4, 5, words(id, 4, 5 + pick(id, 5, 30))) AS message
"""

NESTED = """
  sparse(id, 1, 5, {
    'name': word(id, 1, 5000),
    'age': sparse(id, 2, 10, pick(id, 2, 90)::INTEGER),
    'place': {'latitude': fraction(id, 3) * 90, 'longitude': fraction(id, 4) * 180}
  }) AS customer,
  sparse(id, 5, 5, [{
    'product': pick(id * 8 + n, 6, 1000000),
    'quantity': pick(id * 8 + n, 7, 20)::INTEGER,
    'price': sparse(id * 8 + n, 8, 10, pick(id * 8 + n, 8, 20000) / 100),
    'color': word(id * 8 + n, 9, 30)
  } FOR n IN range(pick(id, 10, 7))]) AS items
"""

WIDE_KINDS = [
    "pick(id, {0}, 1000)::INTEGER",
    "sparse(id, {0}, 10, fraction(id, {0}))",
    "word(id, {0}, 40)",
    "sparse(id, {0}, 30, pick(id, {0}, 1000000000))",
    "pick(id, {0}, 2) = 0",
    "sparse(id, {0}, 80, pick(id, {0}, 500) / 10)",
]
WIDE = ", ".join(f"{WIDE_KINDS[n % len(WIDE_KINDS)].format(n)} AS c{n}" for n in range(1, 300))

# An account has one row in a thousand, spread evenly, so statistics exclude no row group and no page.
EVENTS = """
  pick(id, 1, 1000)::INTEGER AS account,
  moment(id, 2) AS created,
  day(id, 3) AS due,
  word(id, 4, 12) AS status,
  sparse(id, 5, 10, word(id, 5, 3000)) AS city,
  pick(id, 6, 50)::INTEGER AS quantity,
  sparse(id, 7, 5, pick(id, 7, 20000) / 100) AS price,
  'order-' || pick(id, 8, 1000000000) AS reference
"""

# The columns after `id`, the number of files, and the rows in each.
SHAPES = {
    "numbers": (NUMBERS, 1, 4_000_000),
    "strings": (STRINGS, 1, 600_000),
    "nested": (NESTED, 1, 1_500_000),
    "wide": (WIDE, 1, 100_000),
    "small-files": (EVENTS, 2_000, 500),
    "selective": (EVENTS, 1, 4_000_000),
}

VARIANTS = {
    "pyarrow": lambda rows, path: pq.write_table(rows, path),
    "pyarrow-zstd": lambda rows, path: pq.write_table(rows, path, compression="zstd"),
    "duckdb": lambda rows, path: duckdb.from_arrow(rows).write_parquet(path),
    "duckdb-zstd": lambda rows, path: duckdb.from_arrow(rows).write_parquet(path, compression="zstd"),
}


def write(directory, columns, files, rows):
    table = duckdb.sql(f"SELECT id, {columns} FROM range({files * rows}) AS ids(id)").to_arrow_table()
    unfinished = directory.with_suffix(".unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    for variant, save in VARIANTS.items():
        (unfinished / variant).mkdir(parents=True)
        for file in range(files):
            save(table.slice(file * rows, rows), str(unfinished / variant / f"part-{file:04}.parquet"))
    unfinished.rename(directory)


duckdb.execute(MACROS)
for shape in sys.argv[2:] or SHAPES:
    if shape not in SHAPES:
        sys.exit(f"There is no shape {shape}. The shapes are {', '.join(SHAPES)}.")
    if not (target := Path(sys.argv[1], shape)).exists():
        write(target, *SHAPES[shape])
