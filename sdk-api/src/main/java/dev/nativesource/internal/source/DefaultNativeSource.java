package dev.nativesource.internal.source;

import static java.util.Objects.requireNonNull;

import dev.nativesource.Capability;
import dev.nativesource.Catalog;
import dev.nativesource.NativeSource;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.file.FileFormat;
import dev.nativesource.internal.connection.Connection;
import dev.nativesource.internal.connection.Endpoint;
import dev.nativesource.internal.driver.KnownTypes;
import dev.nativesource.internal.driver.SourceDefinition;
import dev.nativesource.internal.driver.SourceHandle;
import dev.nativesource.internal.scan.DefaultScan;
import dev.nativesource.internal.scan.Table;
import dev.nativesource.internal.write.DefaultWriter;
import dev.nativesource.internal.write.ParallelWrite;
import dev.nativesource.metric.Metric;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.secret.Secrets;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.WriteOptions;
import dev.nativesource.write.Writer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Holds the library's data source handle, and refuses what it did not declare. */
final class DefaultNativeSource implements NativeSource {
  private final Endpoint endpoint;
  private final SourceDefinition definition;
  private final Connection<SourceHandle> connection;
  private final Set<Capability> capabilities;
  private final ReentrantLock inferring = new ReentrantLock();
  private boolean inferred;
  private @Nullable SourceSchema schema;

  /** {@code knownSecrets} are the keys of secret options, if a catalog has told them already. */
  DefaultNativeSource(Endpoint library, Map<String, String> options, Set<String> knownSecrets) {
    definition = new SourceDefinition(library.source(), lowerCaseKeys(library, options));
    connection =
        Connection.open(library.withSecrets(definition.options(), knownSecrets), definition);
    endpoint = connection.endpoint();
    capabilities = connection.handle().capabilities();
  }

  private static Map<String, String> lowerCaseKeys(Endpoint endpoint, Map<String, String> options) {
    Map<String, String> result = new TreeMap<>();
    options.forEach(
        (key, value) -> {
          String other = result.put(key.toLowerCase(Locale.ROOT), requireNonNull(value, key));
          if (other != null && !other.equals(value)) {
            throw endpoint.refuse(
                ErrorCode.INVALID_ARGUMENT,
                "open",
                "option " + key + " is given twice, in different case and with different values");
          }
        });
    return result;
  }

  @Override
  public String name() {
    return endpoint.source();
  }

  @Override
  public Set<Capability> capabilities() {
    return capabilities;
  }

  @Override
  public List<Metric> metrics() {
    return connection.handle().metrics();
  }

  @Override
  public Set<String> secretOptions() {
    return connection.handle().secretOptions();
  }

  @Override
  public Secrets secrets() {
    return endpoint.secrets();
  }

  @Override
  public Catalog catalog() {
    require(Capability.CATALOG, "list tables");
    return new DefaultCatalog(connection, definition);
  }

  @Override
  public SourceSchema schema() {
    return inferSchema()
        .orElseThrow(
            () ->
                endpoint.refuse(
                    ErrorCode.INVALID_ARGUMENT,
                    "infer a schema",
                    "it has none of its own, so the user must give one"));
  }

  @Override
  public Optional<SourceSchema> inferSchema() {
    String action = "infer a schema";
    inferring.lock();
    try {
      connection.checkOpen(action);
      if (!inferred) {
        schema = connection.call(action, SourceHandle::inferSchema).orElse(null);
        inferred = true;
      }
      return Optional.ofNullable(schema);
    } finally {
      inferring.unlock();
    }
  }

  @Override
  public Scan scan() {
    requireReading();
    return scan(schema());
  }

  @Override
  public Scan scan(SourceSchema schema) {
    requireReading();
    return DefaultScan.of(new Table(endpoint, definition, schema, capabilities, this::require));
  }

  @Override
  public long write(ArrowReader batches, WriteMode mode, WriteOptions options) throws IOException {
    SourceSchema columns =
        SourceSchema.fromArrow(batches.getVectorSchemaRoot().getSchema(), batches);
    try (DefaultWriter writer = writer(columns, mode, options.partitionBy())) {
      return new ParallelWrite(writer, options).write(batches);
    }
  }

  @Override
  public long write(Scan scan, WriteMode mode, WriteOptions options) {
    try (DefaultWriter writer = writer(scan.schema(), mode, options.partitionBy())) {
      if (scan instanceof DefaultScan whole && whole.isDivisible()) {
        return new ParallelWrite(writer, options).write(scan.partitions(), whole.options());
      }
      // Only one reader can count to a limit, sort or aggregate.
      try (var allocator = new RootAllocator();
          ArrowReader batches = scan.read(allocator)) {
        return new ParallelWrite(writer, options.withParallelism(1)).write(batches);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public DefaultWriter writer(SourceSchema schema, WriteMode mode, List<String> partitionBy) {
    return writer(Capability.BATCH_WRITE, schema, mode, partitionBy, null);
  }

  @Override
  public Writer writer(SourceSchema schema, WriteMode mode, List<String> partitionBy, Epoch epoch) {
    return writer(Capability.STREAMING_WRITE, schema, mode, partitionBy, epoch);
  }

  private DefaultWriter writer(
      Capability capability,
      SourceSchema schema,
      WriteMode mode,
      List<String> partitionBy,
      @Nullable Epoch epoch) {
    require(capability, "write");
    if (!partitionBy.isEmpty()) {
      require(Capability.PARTITIONED_WRITE, "partition a write");
    }
    if (mode == WriteMode.TRUNCATE) {
      require(Capability.TRUNCATE, "overwrite");
    }
    return DefaultWriter.open(
        endpoint, definition, KnownTypes.of(capabilities), schema, mode, partitionBy, epoch);
  }

  @Override
  public FileFormat fileFormat() {
    requireEither(Capability.FILE_READ, Capability.FILE_WRITE, "act as a file format");
    return new DefaultFileFormat(connection, KnownTypes.of(capabilities), this::require);
  }

  /** A scan can end as a batch read or as a stream, and asks for the one that it needs then. */
  private void requireReading() {
    requireEither(Capability.BATCH_READ, Capability.MICRO_BATCH_READ, "scan");
  }

  private void requireEither(Capability usual, Capability other, String action) {
    require(capabilities.contains(other) ? other : usual, action);
  }

  private void require(Capability capability, String action) {
    connection.checkOpen(action);
    if (!capabilities.contains(capability)) {
      throw endpoint.refuse(
          ErrorCode.UNSUPPORTED_OPERATION,
          action,
          "it does not declare " + capability + ", only " + capabilities);
    }
  }

  @Override
  public void close() {
    connection.close();
  }

  @Override
  public String toString() {
    return "NativeSource[" + definition + "]";
  }
}
