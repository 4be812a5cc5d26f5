"""Runs under spark-submit on a Java that has no FFM."""

import unittest

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()


class OldJava(unittest.TestCase):
    def test_only_native_queries_fail(self):
        with self.assertRaisesRegex(Exception, "NATIVE_DATA_SOURCE_UNSUPPORTED_JAVA_VERSION.*Java 22"):
            spark.read.format("rust_range").option("end", 3).load().collect()
        spark.range(3).write.json("ids")
        self.assertEqual(sorted(row.id for row in spark.read.json("ids").collect()), [0, 1, 2])


unittest.main(argv=["old_java", "--verbose"])
