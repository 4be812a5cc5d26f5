package dev.nativesource.spark.file;

import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Compares the names of columns as a session does. */
final class Columns {
  private Columns() {}

  static StructType without(StructType columns, List<String> names, SparkSession session) {
    var same = session.sessionState().conf().resolver();
    return new StructType(
        Stream.of(columns.fields())
            .filter(
                field -> names.stream().noneMatch(name -> (Boolean) same.apply(name, field.name())))
            .toArray(StructField[]::new));
  }
}
