package dev.nativesource.spark;

import dev.nativesource.spark.error.Condition;
import dev.nativesource.spark.error.NativeSparkException;
import org.apache.spark.sql.sources.DataSourceRegister;

/** The general form: {@code format("native").option("source", NAME)}. */
public final class NativeFormat extends Provider implements DataSourceRegister {
  private static final String SOURCE = "source";

  @Override
  public String shortName() {
    return "native";
  }

  @Override
  String format() {
    return shortName();
  }

  @Override
  String sourceName(Options options) {
    String name = options.get(SOURCE);
    if (name == null) {
      throw Errors.rethrow(
          new NativeSparkException(
              Condition.NATIVE_DATA_SOURCE_LIBRARY_NOT_FOUND,
              null,
              "The format native needs the option source, with the name of a native source",
              null));
    }
    return name;
  }

  @Override
  Options forSource(Options options) {
    return options.without(SOURCE);
  }
}
