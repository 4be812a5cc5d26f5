"""A client of a Spark Connect server that has the bundle and no package."""

import os
import sys
import unittest

from errors import Errors
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

url, packages = sys.argv[1:]
owner = SparkSession.builder.remote(url).create()
owner.addArtifact(f"{packages}/rust_range.jar")
owner.addArtifact(f"{packages}/native_parquet.jar")


class Connect(unittest.TestCase):
    def condition(self, reader):
        with self.assertRaises(PySparkException) as caught:
            reader.load().collect()
        return caught.exception.getCondition(), str(caught.exception)

    def test_a_package_belongs_to_the_session_that_added_it(self):
        rows = owner.read.format("rust_range").option("end", 3).load().collect()
        self.assertEqual([row.id for row in rows], [0, 1, 2])

        other = SparkSession.builder.remote(url).create()
        by_name = other.read.format("rust_range").option("end", 3)
        general = other.read.format("native").options(source="rust_range", end=3)
        # The name's class outlives its first use, so the adapter answers in place of Spark.
        for reader in by_name, general:
            self.assertEqual(self.condition(reader)[0], "NATIVE_DATA_SOURCE_LIBRARY_NOT_FOUND")

    def test_a_file_format_writes_reads_and_guards_its_input(self):
        out = os.path.abspath("ids")
        owner.range(3).write.format("native_parquet").save(out)
        frame = owner.read.format("native_parquet").load(out)
        with self.assertRaisesRegex(PySparkException, "UNSUPPORTED_OVERWRITE"):
            frame.write.format("native_parquet").mode("overwrite").save(out)
        self.assertEqual([row.id for row in frame.collect()], [0, 1, 2])

    def test_an_error_keeps_its_condition(self):
        condition, message = self.condition(owner.read.format("rust_range").options(end=3, colour="red"))
        self.assertEqual(condition, "NATIVE_DATA_SOURCE_ERROR")
        self.assertIn("colour", message)


class Conditions(Errors, unittest.TestCase):
    spark = owner


unittest.main(argv=["connect", "--verbose"])
