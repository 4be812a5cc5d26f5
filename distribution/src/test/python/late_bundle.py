"""late_bundle.py BUNDLE PACKAGES: adds the bundle to a session that has started without it."""

import sys
import unittest

from pyspark.sql import SparkSession

bundle, packages = sys.argv[1:]
spark = SparkSession.builder.getOrCreate()
for jar in [bundle, f"{packages}/rust_range.jar", f"{packages}/native_parquet.jar"]:
    spark.sql(f"ADD JAR '{jar}'")


class LateBundle(unittest.TestCase):
    def test_a_source_reads(self):
        self.assertEqual(spark.read.format("rust_range").option("end", 3).load().count(), 3)

    def test_what_needs_the_rules_is_refused(self):
        spark.range(1).write.parquet("ids")
        with self.assertRaisesRegex(Exception, "cannot read safely.*--jars"):
            spark.read.format("native_parquet").load("ids").collect()
        with self.assertRaisesRegex(Exception, "cannot be a table safely.*--jars"):
            spark.sql("CREATE TABLE ids (id BIGINT) USING rust_range OPTIONS (end '3')")
            spark.sql("ALTER TABLE ids RENAME COLUMN id TO other")


unittest.main(argv=["late_bundle", "--verbose"])
