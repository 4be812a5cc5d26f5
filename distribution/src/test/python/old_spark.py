"""Runs under the spark-submit of a Spark that the bundle does not support."""

import unittest

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()


class OldSpark(unittest.TestCase):
    def test_other_queries_work(self):
        spark.sql("SELECT 1 AS id").write.saveAsTable("ids")
        self.assertEqual([row.id for row in spark.table("ids").cache().collect()], [1])
        with self.assertRaisesRegex(Exception, "DATA_SOURCE_NOT_FOUND"):
            spark.read.format("no_such_source").load()

    def test_native_queries_name_the_versions(self):
        # The general form, a package jar, a package in a directory and a file format.
        for name in ["native", "rust_range", "cpp_jsonl", "native_parquet"]:
            for query in [spark.read.format(name).load, spark.range(1).write.format(name).save]:
                with self.subTest(name), self.assertRaisesRegex(Exception, "need Spark 4.2 .* this is Spark " + spark.version):
                    query(".")


unittest.main(argv=["old_spark", "--verbose"])
