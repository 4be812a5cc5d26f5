"""Runs under spark-submit on Java 17, which has no FFM."""

import unittest

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()


class OldJava(unittest.TestCase):
    def test_a_package_is_read_in_process(self):
        ids = spark.read.format("rust_range").option("end", 100_000).load()
        self.assertEqual(tuple(ids.selectExpr("count(id)", "sum(id)").first()), (100_000, sum(range(100_000))))
        jvm = spark._jvm
        self.assertEqual(jvm.System.getProperty("java.specification.version"), "17")
        self.assertEqual(jvm.System.getProperty("jna.loaded"), "true")


unittest.main(argv=["old_java", "--verbose"])
