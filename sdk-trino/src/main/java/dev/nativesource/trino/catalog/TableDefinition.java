package dev.nativesource.trino.catalog;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;
import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.io.FileIO;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.schema.SourceSchema;
import io.trino.spi.ErrorCode;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.ErrorType;
import io.trino.spi.TrinoException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** A source with its options, which never leave this class except for the library. Immutable. */
public final class TableDefinition {
  private static final ErrorCode SOURCE_ERROR =
      new ErrorCode(0x4E53_0000, "NATIVE_SOURCE_ERROR", ErrorType.EXTERNAL);

  /** Hiding a value such as "1" or "on" would garble messages, and protect nothing. */
  private static final int SHORTEST_HIDDEN_VALUE = 4;

  private final String name;
  private final String source;
  private final Map<String, String> options;
  private final Optional<SourceSchema> columns;
  private final ReadOptions reading;

  TableDefinition(
      String name,
      String source,
      Map<String, String> options,
      Optional<SourceSchema> columns,
      ReadOptions reading) {
    this.name = name;
    this.source = source;
    this.options = Map.copyOf(options);
    this.columns = columns;
    this.reading = reading;
  }

  TableDefinition with(FileIO files) {
    ReadOptions lending = reading.withDiscovery(discovery().withFileIO(files));
    return new TableDefinition(name, source, options, columns, lending);
  }

  public String name() {
    return name;
  }

  public Discovery discovery() {
    return reading.discovery();
  }

  public ReadOptions readOptions() {
    return reading;
  }

  /** The caller closes the source, and {@linkplain #translate translates} any failure. */
  public NativeSource open() {
    return NativeSource.open(source, options, discovery());
  }

  /** Opens the source for one piece of work. What the work opens in turn outlives the source. */
  public <T> T withSource(Function<NativeSource, T> work) {
    try (var open = open()) {
      return work.apply(open);
    } catch (NativeSourceException e) {
      throw translate(e);
    }
  }

  /** Names a missing JVM flag. A worker calls it before it creates an allocator. */
  public void checkJvm() {
    try {
      NativeSource.checkJvm(source, discovery());
    } catch (NativeSourceException e) {
      throw translate(e);
    }
  }

  SourceSchema schema() {
    return columns
        .or(() -> withSource(NativeSource::inferSchema))
        .orElseThrow(
            () ->
                new TrinoException(
                    CONFIGURATION_INVALID,
                    "%s infers no columns, so the catalog needs the property table.%s.columns"
                        .formatted(source, name)));
  }

  /** Returns a failure as SQL users may see it. It has no cause, which could quote an option. */
  public TrinoException translate(NativeSourceException failure) {
    Map<String, String> hidden = new HashMap<>(options);
    hidden.values().removeIf(value -> value.length() < SHORTEST_HIDDEN_VALUE);
    ErrorCodeSupplier code =
        switch (failure.code()) {
          case UNSUPPORTED_OPERATION, UNSUPPORTED_TYPE -> NOT_SUPPORTED;
          default -> () -> SOURCE_ERROR;
        };
    var translated =
        new TrinoException(code, "Table " + name + ": " + failure.redactedMessage(hidden));
    translated.setStackTrace(failure.getStackTrace());
    return translated;
  }
}
