"""Runs under spark-submit with two executors. Each sample arrives by another route."""

import json
import os
import signal
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import pyarrow as pa
from errors import Errors
from pyspark import TaskContext
from pyspark.sql import SparkSession

packages, trips = sys.argv[1:]
spark = SparkSession.builder.getOrCreate()


def ids(source, end, partitions=4):
    return spark.read.format(source).options(end=end, partitions=partitions).load()


def collected(frame):
    return sorted(row.id for row in frame.collect())


def committed(directory):
    return json.loads((directory / "_manifest.json").read_text())["files"]


def written(directory):
    texts = ((directory / name).read_text() for name in committed(directory))
    return sorted(json.loads(line)["id"] for text in texts for line in text.splitlines())


def open_files(process):
    for descriptor in (process / "fd").iterdir():
        with suppress(FileNotFoundError):
            yield os.readlink(descriptor)


def kill_executor_in_mid_write(marker, batches):
    # There is no daemon, so the executor itself started this worker.
    executor = os.getppid()
    for index, batch in enumerate(batches):
        yield batch
        if (TaskContext.get().partitionId(), index) == (1, 6) and not marker.exists():
            process = Path("/proc", str(executor))
            assert b"CoarseGrainedExecutorBackend" in (process / "cmdline").read_bytes()
            while not any("/killed/.part-" in file for file in open_files(process)):
                time.sleep(0.05)
            marker.touch()
            os.kill(executor, signal.SIGKILL)


class Cluster(unittest.TestCase):
    def test_1_executors_get_a_package_that_only_the_driver_saw(self):
        frame = spark.read.format("native_parquet").load(trips).select("id")
        frame._jdf.queryExecution().toRdd().getNumPartitions()
        os.rename("driver", "hidden")
        self.addCleanup(os.rename, "hidden", "driver")
        self.assertEqual(collected(frame), collected(spark.read.parquet(trips)))

    def test_2_maven_package(self):
        self.assertEqual(collected(ids("rust_range", 100).where("id >= 90")), list(range(90, 100)))

    def test_3_added_jar(self):
        with self.assertRaisesRegex(Exception, "DATA_SOURCE_NOT_FOUND"):
            ids("cpp_range", 10)
        spark.sql(f"ADD JAR '{packages}/cpp_range.jar'")
        self.assertEqual(collected(ids("cpp_range", 10)), list(range(10)))

    def test_4_installed_library_from_a_second_thread(self):
        table = pa.table({"id": [3, 1, 2]})
        with pa.ipc.new_file("ids.arrow", table.schema) as file:
            file.write(table)

        def read():
            return collected(spark.read.format("native_arrow").load(os.path.abspath("ids.arrow")))

        with ThreadPoolExecutor() as pool:
            self.assertEqual(pool.submit(read).result(), [1, 2, 3])

    def test_5_sql(self):
        out = Path("table").absolute()
        spark.sql(f"CREATE TABLE events (id BIGINT) USING cpp_jsonl LOCATION '{out}'")
        spark.sql("CREATE TEMPORARY VIEW ids USING rust_range OPTIONS (end '20', partitions '2')")
        spark.sql("INSERT INTO events SELECT * FROM ids")
        self.assertEqual(written(out), list(range(20)))

    def test_6_stream(self):
        out = Path("stream").absolute()
        frame = spark.readStream.format("rust_range").options(end=50, partitions=2).load()
        writer = frame.writeStream.format("cpp_jsonl").option("checkpointLocation", "checkpoint")
        writer.trigger(availableNow=True).start(str(out)).awaitTermination()
        self.assertEqual(written(out), list(range(50)))

    def test_7_file_format_copies_batches(self):
        out = str(Path("copied").absolute())
        spark.read.format("native_parquet").load(trips).write.format("native_parquet").save(out)
        self.assertEqual(collected(spark.read.parquet(out)), collected(spark.read.parquet(trips)))
        self.assertTrue(Path(out, "_SUCCESS").exists())

    def test_8_every_row_is_written_once_though_an_executor_is_killed(self):
        out = Path("killed").absolute()
        marker = Path("executor-was-killed").absolute()
        frame = ids("rust_range", 400_000).mapInArrow(partial(kill_executor_in_mid_write, marker), "id long")
        frame.write.format("cpp_jsonl").mode("append").save(str(out))
        self.assertTrue(marker.exists())
        self.assertTrue(written(out) == list(range(400_000)))
        # The commit has removed the file of the killed attempt.
        self.assertCountEqual([name for name in os.listdir(out) if "part-" in name], committed(out))


class Conditions(Errors, unittest.TestCase):
    spark = spark


unittest.main(argv=["cluster", "--verbose"])
