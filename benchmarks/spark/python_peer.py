"""Times the sums over a native source or a Python data source, for each line of standard input."""

import sys
import time
from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql.datasource import DataSource, DataSourceReader, InputPartition

ROWS = 8192
COLUMNS = [f"c{column}" for column in range(4)]
PARTITIONS, BATCHES = int(sys.argv[1]), int(sys.argv[2])


def is_null(row: int, column: int) -> bool:
    """Chooses the same nulls as the test library."""
    mixed = (row * 4 + column) * 2654435761 % 2**32
    return ((mixed ^ mixed >> 15) * 2246822519 % 2**32 >> 16) % 10 == 0


class ReadyBatches(DataSourceReader):
    def partitions(self) -> list[InputPartition]:
        return [InputPartition(index) for index in range(PARTITIONS)]

    def read(self, partition: InputPartition) -> Iterator[pa.RecordBatch]:
        values = [[None if is_null(row, column) else row + column for row in range(ROWS)] for column in range(4)]
        batch = pa.record_batch([pa.array(column, pa.int64()) for column in values], names=COLUMNS)
        for _ in range(BATCHES):
            yield batch


class Ready(DataSource):
    def schema(self) -> str:
        return ", ".join(f"{name} bigint" for name in COLUMNS)

    def reader(self, schema: object) -> DataSourceReader:
        return ReadyBatches()


spark = SparkSession.builder.getOrCreate()
spark.sparkContext.setLogLevel("ERROR")
spark.dataSource.register(Ready)
for line in sys.stdin:
    start = time.perf_counter_ns()
    frame = spark.read.format(line.strip()).load(shape="nulls4", partitions=PARTITIONS, batches=BATCHES)
    sums = frame.selectExpr(*[f"sum({name})" for name in COLUMNS]).collect()[0]
    print(time.perf_counter_ns() - start, list(sums), flush=True)
