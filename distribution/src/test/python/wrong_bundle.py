"""wrong_bundle.py ARTIFACT: runs under spark-submit with the bundle for another Spark. ARTIFACT is the right one."""

import re
import sys
import unittest

from pyspark.sql import SparkSession

(artifact,) = sys.argv[1:]
spark = SparkSession.builder.getOrCreate()


class WrongBundle(unittest.TestCase):
    def test_other_queries_work(self):
        spark.sql("SELECT 1 AS id").write.saveAsTable("ids")
        self.assertEqual([row.id for row in spark.table("ids").cache().collect()], [1])
        with self.assertRaisesRegex(Exception, "DATA_SOURCE_NOT_FOUND"):
            spark.read.format("no_such_source").load()

    def test_native_queries_name_the_right_bundle(self):
        message = f"does not work on Spark {spark.version} .* the bundle of {re.escape(artifact)} in its place"
        # The general form, a package jar, a package in a directory and a file format.
        for name in ["native", "rust_range", "cpp_jsonl", "native_parquet"]:
            for query in [spark.read.format(name).load, spark.range(1).write.format(name).save]:
                with self.subTest(name), self.assertRaisesRegex(Exception, message):
                    query(".")


unittest.main(argv=["wrong_bundle", "--verbose"])
