"""Runs under spark-submit on Java 17, with isolation on and the C test library installed."""

import os
import unittest

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()


def segfault_once(marker):
    return "segfault_once x" + os.path.abspath(marker).encode().hex()


def batches(options):
    return spark.read.format("test_library").options(shape="nulls4", batches=3, partitions=2, **options).load()


def write(options):
    spark.range(10, numPartitions=1).write.format("test_library").options(capabilities=3, **options).mode("append").save()


class Isolated(unittest.TestCase):
    def test_a_package_is_read_and_set_changes_nothing(self):
        spark.sql("SET spark.sql.dataSource.native.isolation.enabled=false")
        spark.sql("SET spark.sql.dataSource.native.isolation.javaHome=/nowhere")
        ids = spark.read.format("rust_range").option("end", 100_000).load()
        self.assertEqual(tuple(ids.selectExpr("count(id)", "sum(id)").first()), (100_000, sum(range(100_000))))

    def test_a_retry_recovers_a_read(self):
        self.assertEqual(batches({"on.read": segfault_once("read")}).count(), 6 * 8192)
        self.assertTrue(os.path.exists("read"))

    def test_a_retry_recovers_a_write(self):
        write({"on.write": "discard " + segfault_once("write")})
        self.assertTrue(os.path.exists("write"))

    def test_a_crash_on_the_driver_is_an_error(self):
        with self.assertRaisesRegex(Exception, "NATIVE_DATA_SOURCE_ERROR.*plan partitions.*SIGSEGV"):
            batches({"on.plan_partitions": "segfault"}).count()

    def test_a_lost_commit_is_not_aborted(self):
        with self.assertRaisesRegex(Exception, "outcome is unknown.*SIGABRT"):
            write({"on.commit": "abort", "on.abort": segfault_once("aborted")})
        self.assertFalse(os.path.exists("aborted"))


unittest.main(argv=["isolated", "--verbose"])
