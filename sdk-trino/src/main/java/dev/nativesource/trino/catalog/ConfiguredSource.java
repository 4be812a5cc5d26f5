package dev.nativesource.trino.catalog;

import static io.trino.spi.StandardErrorCode.NOT_SUPPORTED;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.io.FileIO;
import dev.nativesource.scan.ReadOptions;
import io.trino.spi.ErrorCode;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.ErrorType;
import io.trino.spi.TrinoException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** A source with its options, which never leave this class except for the library. Immutable. */
public final class ConfiguredSource {
  private static final ErrorCode SOURCE_ERROR =
      new ErrorCode(0x4E53_0000, "NATIVE_SOURCE_ERROR", ErrorType.EXTERNAL);

  /** Hiding a value such as "1" or "on" would garble messages, and protect nothing. */
  private static final int SHORTEST_HIDDEN_VALUE = 4;

  private final String subject;
  private final String source;
  private final Map<String, String> options;

  /** The options that the properties give. The SDK hides any secrets that a library adds. */
  private final Map<String, String> configured;

  private final ReadOptions reading;

  /** The {@code subject} begins the message of each failure. */
  ConfiguredSource(
      String subject, String source, Map<String, String> options, ReadOptions reading) {
    this(subject, source, options, options, reading);
  }

  private ConfiguredSource(
      String subject,
      String source,
      Map<String, String> options,
      Map<String, String> configured,
      ReadOptions reading) {
    this.subject = subject;
    this.source = source;
    this.options = Map.copyOf(options);
    this.configured = Map.copyOf(configured);
    // Splits and task factories arrive without their secrets.
    this.reading = reading.withDiscovery(reading.discovery().withSecrets(options));
  }

  ConfiguredSource with(FileIO files) {
    ReadOptions lending = reading.withDiscovery(discovery().withFileIO(files));
    return new ConfiguredSource(subject, source, options, configured, lending);
  }

  /** Returns a table of this source's catalog, given all the options that open it. */
  ConfiguredSource ofTable(TableId id, Map<String, String> all) {
    return new ConfiguredSource("Table " + id, source, all, configured, reading);
  }

  /** Returns it with the shared options alone, which are enough to open its partitions. */
  ConfiguredSource ofTable(TableId id) {
    return ofTable(id, options);
  }

  String name() {
    return source;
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

  /** Returns a failure as SQL users may see it. It has no cause, which could quote an option. */
  public TrinoException translate(NativeSourceException failure) {
    return translate(
        failure,
        switch (failure.code()) {
          case UNSUPPORTED_OPERATION, UNSUPPORTED_TYPE -> NOT_SUPPORTED;
          default -> () -> SOURCE_ERROR;
        });
  }

  public TrinoException translate(NativeSourceException failure, ErrorCodeSupplier code) {
    Map<String, String> hidden = new HashMap<>(configured);
    hidden.values().removeIf(value -> value.length() < SHORTEST_HIDDEN_VALUE);
    var translated = new TrinoException(code, subject + ": " + failure.redactedMessage(hidden));
    translated.setStackTrace(failure.getStackTrace());
    return translated;
  }
}
