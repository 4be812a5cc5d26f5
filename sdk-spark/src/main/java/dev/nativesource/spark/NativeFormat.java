package dev.nativesource.spark;

import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.sources.DataSourceRegister;

/** The general form: {@code format("native").option("source", NAME)}. */
public final class NativeFormat extends Provider implements DataSourceRegister {
  private static final String SOURCE = "source";

  @Override
  public String shortName() {
    return "native";
  }

  @Override
  SourceCall call(Map<String, String> options) {
    Map<String, String> others = new HashMap<>(options);
    String name = others.remove(SOURCE);
    if (name == null) {
      throw new NativeSparkException(
          NativeSparkException.LIBRARY_NOT_FOUND,
          "The format native needs the option source, with the name of a native source",
          null);
    }
    return SourceCall.inActiveSession(name, others);
  }
}
