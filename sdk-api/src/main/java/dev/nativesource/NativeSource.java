package dev.nativesource;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.error.RequestException;
import dev.nativesource.internal.protocol.Endpoint;
import dev.nativesource.internal.source.OpenSource;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.SourceSchema;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A source with its options. The caller owns it and closes it. It is thread-safe, and what it has
 * opened keeps working after it is closed.
 *
 * <pre>{@code
 * try (var source = NativeSource.open("native_parquet", Map.of("path", "trips.parquet"));
 *     var allocator = new RootAllocator();
 *     ArrowReader batches = source.scan().select("id", "fare").read(allocator)) {
 *   while (batches.loadNextBatch()) {
 *     VectorSchemaRoot batch = batches.getVectorSchemaRoot();
 *   }
 * }
 * }</pre>
 *
 * <p>Every failure of a source, here and in its handles, is a {@link NativeSourceException}.
 */
public interface NativeSource extends AutoCloseable {
  /** Opens a source that {@link Discovery#standard} finds. Option keys ignore case. */
  static NativeSource open(String name, Map<String, String> options) {
    return open(name, options, Discovery.standard());
  }

  /** Opens a source that this discovery finds. Option keys ignore case. */
  static NativeSource open(String name, Map<String, String> options, Discovery discovery) {
    return new OpenSource(Endpoint.find(name, discovery), options);
  }

  /** Returns the source's name, as the library spells it. */
  String name();

  /** Returns what the source can do with these options. Anything else is refused. */
  Set<Capability> capabilities();

  /**
   * Returns the columns that the source infers, unsupported ones included. It asks the library
   * once.
   *
   * @throws RequestException if the source infers none, so that the user must give a schema
   */
  SourceSchema schema();

  /** Returns the columns that the source infers, or nothing if the user must give a schema. */
  Optional<SourceSchema> inferSchema();

  /** Starts a scan of all rows and columns. */
  Scan scan();

  /** Starts a scan of all rows with the user's schema in place of the inferred one. */
  Scan scan(SourceSchema schema);

  /** Frees the library's handle. Closing twice does nothing. */
  @Override
  void close();
}
