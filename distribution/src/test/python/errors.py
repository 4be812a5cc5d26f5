"""What a Python program can catch, in a classic session and through Spark Connect."""

import tempfile
from functools import partial
from pathlib import Path

from pyspark.errors import AnalysisException, QueryExecutionException


class Errors:
    """Mixed into a test case whose `spark` has native_parquet as a file format."""

    def readers(self):
        yield self.spark.read.format("native_parquet")
        yield self.spark.read.format("native").option("source", "native_parquet")

    def assert_fails(self, kind, condition, action, *words):
        with self.assertRaises(kind) as caught:
            action()
        self.assertEqual(caught.exception.getCondition(), condition)
        for word in words:
            self.assertIn(word, str(caught.exception))

    def test_the_driver_raises_sparks_conditions(self):
        with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryDirectory() as damaged:
            Path(damaged, "text.parquet").write_text("not a Parquet file")
            for reader in self.readers():
                for kind, condition, path, word in [
                    (AnalysisException, "PATH_NOT_FOUND", f"{empty}/none", f"{empty}/none"),
                    (AnalysisException, "UNABLE_TO_INFER_SCHEMA", empty, "native_parquet"),
                    (QueryExecutionException, "FAILED_READ_FILE.NO_HINT", damaged, "text.parquet"),
                ]:
                    self.assert_fails(kind, condition, lambda: reader.load(path).schema, word)

    def test_a_native_condition_has_a_class_of_sparks(self):
        with tempfile.TemporaryDirectory() as directory:
            writer = self.spark.range(1).write.format("native_parquet").option("compression", "rar")
            save = partial(writer.save, f"{directory}/t")
            self.assert_fails(QueryExecutionException, "NATIVE_DATA_SOURCE_ERROR", save, "compression")

    def test_a_task_names_the_column_and_both_types(self):
        condition = "FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH"
        with tempfile.TemporaryDirectory() as directory:
            self.spark.sql("SELECT 1.5D AS fare").write.parquet(f"{directory}/t")
            sparks, files, table = (
                reader.schema("fare BIGINT").load(f"{directory}/t")
                for reader in [self.spark.read.format("parquet"), *self.readers()]
            )
            self.assert_fails(QueryExecutionException, condition, table.collect, "[fare]", "bigint", "DOUBLE")
            # Spark's file scan raises this one, so it is of the same class for every format.
            with self.assertRaises(Exception) as expected:
                sparks.collect()
            with self.assertRaisesRegex(type(expected.exception), rf"{condition}.*\[fare].*bigint.*DOUBLE"):
                files.collect()
