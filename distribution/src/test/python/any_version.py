"""A read, a write and a stream by each route. It runs on every Spark that we support, with the packages
rust_range and native_parquet in --jars, and cpp_jsonl in spark.sql.dataSource.native.paths."""

import os
import unittest
from contextlib import contextmanager
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
spark.conf.set("spark.sql.shuffle.partitions", 2)

REPLACE = "spark.sql.dataSource.native.replace"
COLUMNS = [
    "id",
    "if(id % 7 = 0, NULL, concat('é', id)) AS text",
    "CAST(id / 8 AS DECIMAL(12, 3)) AS price",
    "timestamp_seconds(id * 3601) AS time",
    "named_struct('a', id, 'b', array(string(id), NULL)) AS nested",
    "int(id % 3) AS part",
]
sample = spark.range(1000, numPartitions=2).selectExpr(*COLUMNS)
expected = sample.collect()


def rows(frame):
    return sorted(frame.collect(), key=lambda row: row.id)


def plan(frame):
    return frame._jdf.queryExecution().executedPlan().toString()


class Route(unittest.TestCase):
    def path(self, name):
        return os.path.abspath(f"{self.id()}/{name}")

    def drain(self, stream, sink):
        """Runs a stream into the directory `out` until it has caught up, and returns its plan."""
        writer = stream.writeStream.format(sink).option("checkpointLocation", self.path("checkpoint"))
        query = writer.trigger(availableNow=True).start(self.path("out"))
        query.awaitTermination()
        return query._jsq.explainInternal(False)


class DataSourceV2(Route):
    def written(self):
        return [row.id for row in rows(spark.read.schema("id LONG").json(self.path("out"), pathGlobFilter="*.jsonl"))]

    def test_read(self):
        ids = spark.read.format("rust_range").option("end", 100_000).load().where("id >= 10")
        self.assertIn("BatchScan", plan(ids))
        self.assertEqual(tuple(ids.selectExpr("count(id)", "sum(id)").first()), (99_990, sum(range(10, 100_000))))

    def test_write(self):
        spark.range(100).write.format("cpp_jsonl").mode("append").save(self.path("out"))
        self.assertEqual(self.written(), list(range(100)))

    def test_stream(self):
        for end in 50, 80:
            self.drain(spark.readStream.format("rust_range").option("end", end).load(), "cpp_jsonl")
            self.assertEqual(self.written(), list(range(end)))


class FileFormat(Route):
    def test_read(self):
        sample.write.partitionBy("part").parquet(self.path("in"))
        frame = spark.read.format("native_parquet").load(self.path("in")).where("id >= 10")
        self.assertIn("FileScan native_parquet", plan(frame))
        self.assertEqual(rows(frame), expected[10:])

    def test_write(self):
        sample.write.format("native_parquet").partitionBy("part").save(self.path("rows"))
        spark.read.format("native_parquet").load(self.path("rows")).write.format("native_parquet").save(self.path("batches"))
        for name in "rows", "batches":
            self.assertEqual(rows(spark.read.parquet(self.path(name))), expected)

    def test_stream(self):
        sample.write.parquet(self.path("in"))
        stream = spark.readStream.format("native_parquet").schema(sample.schema).load(self.path("in"))
        self.assertIn("FileScan native_parquet", self.drain(stream, "native_parquet"))
        self.assertEqual(rows(spark.read.parquet(self.path("out"))), expected)


class Replace(Route):
    """The jobs name only Spark's Parquet, and Spark's own reader and writer check them."""

    @contextmanager
    def replacing(self):
        spark.conf.set(REPLACE, "parquet=native_parquet")
        try:
            yield
        finally:
            spark.conf.unset(REPLACE)

    def assert_written_natively(self):
        files = list(Path(self.path("out")).rglob("*.parquet"))
        self.assertEqual({b"native_parquet version" in file.read_bytes() for file in files}, {True})
        self.assertEqual(rows(spark.read.parquet(self.path("out"))), expected)

    def test_read(self):
        sample.write.partitionBy("part").parquet(self.path("in"))
        with self.replacing():
            frame = spark.read.parquet(self.path("in")).where("id >= 10")
            self.assertEqual(rows(frame), expected[10:])
        self.assertIn("ReplacedScan by native_parquet", plan(frame))
        scan = frame._jdf.queryExecution().executedPlan().collectLeaves().head()
        metrics = scan.metrics().values().toList()
        totals = {metric.name().get(): metric.value() for metric in map(metrics.apply, range(metrics.size()))}
        self.assertEqual((totals["file ranges"], totals["file ranges left to Spark"]), (6, 0))

    def test_write(self):
        with self.replacing():
            sample.write.partitionBy("part").parquet(self.path("out"))
        self.assert_written_natively()

    def test_stream(self):
        sample.write.parquet(self.path("in"))
        with self.replacing():
            stream = spark.readStream.schema(sample.schema).parquet(self.path("in"))
            self.assertIn("ReplacedScan by native_parquet", self.drain(stream, "parquet"))
        self.assert_written_natively()


class Bundle(unittest.TestCase):
    def test_python_and_the_jvm_have_one_spark(self):
        self.assertEqual(pyspark.__version__, spark.version)

    def test_sparks_own_arrow_works_beside_ours(self):
        ids = spark.read.format("rust_range").options(end=10, partitions=2).load()
        self.assertEqual(ids._jdf.toArrowBatchRdd().count(), 2)

    def test_jna_serves_only_a_java_without_ffm(self):
        spark.read.format("rust_range").option("end", 1).load().collect()
        properties = spark._jvm.System
        java = int(properties.getProperty("java.specification.version"))
        self.assertEqual(properties.getProperty("jna.loaded") == "true", java < 22)
        print(f"Spark {spark.version} on Java {java}")


unittest.main(argv=["any_version", "--verbose"])
