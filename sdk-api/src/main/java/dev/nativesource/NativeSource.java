package dev.nativesource;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.error.RequestException;
import dev.nativesource.file.FileFormat;
import dev.nativesource.internal.entry.Implementation;
import dev.nativesource.io.FileIO;
import dev.nativesource.metric.Metric;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.secret.Secrets;
import dev.nativesource.stream.MicroBatchStream;
import dev.nativesource.value.RecordBatches;
import dev.nativesource.write.Epoch;
import dev.nativesource.write.WriteMode;
import dev.nativesource.write.WriteOptions;
import dev.nativesource.write.Writer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * A source with its options. The caller owns it and closes it. It is thread-safe, and what it has
 * opened keeps working after it is closed.
 *
 * <pre>{@code
 * record Trip(long id, Instant pickup, double fare) {}
 *
 * try (var source = NativeSource.open("native_parquet", Map.of("path", "trips.parquet"));
 *     Stream<Trip> trips = source.scan().records(Trip.class)) {
 *   trips.forEach(System.out::println);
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
    return Implementation.INSTANCE.open(name, options, discovery);
  }

  /**
   * Opens a source on a file or a directory of any file system, which the caller keeps open.
   *
   * @param options those other than {@code path}
   * @throws RequestException if the source reaches only local files, and this is not one
   */
  static NativeSource open(String name, Path path, Map<String, String> options) {
    return LentFiles.open(name, path.toAbsolutePath(), options);
  }

  /**
   * Opens a source that reads the remaining bytes of a buffer as one file. They are not copied, so
   * they must not change. {@link FileIO#of(Map)} takes several files, with names.
   *
   * @param options those other than {@code path}
   * @throws RequestException if the source reaches only local files
   */
  static NativeSource open(String name, ByteBuffer file, Map<String, String> options) {
    return LentFiles.open(name, file, options);
  }

  /**
   * Checks this JVM's version and flags, as {@link #open} does. A task that opens only partitions
   * calls it before it creates an allocator, which would fail without naming the missing flag.
   *
   * @param name the source that the task is about to use, for the message
   * @param discovery says whether the library runs in this JVM or in a worker
   */
  static void checkJvm(String name, Discovery discovery) {
    Implementation.INSTANCE.checkJvm(name, discovery);
  }

  /** Returns the source's name, as the library spells it. */
  String name();

  /** Returns what the source can do with these options. Anything else is refused. */
  Set<Capability> capabilities();

  /** Returns what the source's tasks measure. */
  List<Metric> metrics();

  /** Returns the keys of the options that are secrets, given or not, in lower case. */
  Set<String> secretOptions();

  /**
   * Returns the secret options that this source was opened with. No partition or factory stores
   * them, so one that is restored from bytes needs {@link Discovery#withSecrets}.
   */
  Secrets secrets();

  /**
   * Returns the source's tables. Its options need not name a table for this.
   *
   * @throws RequestException if the source does not declare {@code CATALOG}
   */
  Catalog catalog();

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

  /** Opens a stream of all rows and columns. {@link Scan#stream} opens one of fewer. */
  default MicroBatchStream stream() {
    return scan().stream();
  }

  /** Like {@link #write(Class, Stream, WriteMode)}, for a list or any other iterable. */
  default <T extends Record> long write(
      Class<T> type, Iterable<? extends T> records, WriteMode mode) {
    return write(type, records, mode, WriteOptions.defaults());
  }

  /** Like {@link #write(Class, Iterable, WriteMode)}, with options. */
  default <T extends Record> long write(
      Class<T> type, Iterable<? extends T> records, WriteMode mode, WriteOptions options) {
    return write(type, StreamSupport.stream(records.spliterator(), false), mode, options);
  }

  /**
   * Writes every record of a stream, or nothing, and returns the number of rows. It does not close
   * the stream. The columns are those of {@link RecordBatches#schemaOf}.
   *
   * @throws IllegalArgumentException if a component has no column type, or a value would change
   */
  default <T extends Record> long write(
      Class<T> type, Stream<? extends T> records, WriteMode mode) {
    return write(type, records, mode, WriteOptions.defaults());
  }

  /** Like {@link #write(Class, Stream, WriteMode)}, with options. */
  default <T extends Record> long write(
      Class<T> type, Stream<? extends T> records, WriteMode mode, WriteOptions options) {
    try (var allocator = new RootAllocator();
        ArrowReader batches = RecordBatches.of(type, records.iterator(), allocator)) {
      return write(batches, mode, options);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Writes every batch of a reader, or nothing, and returns the number of rows. It does not close
   * the reader. The columns are those of {@link SourceSchema#fromArrow}.
   */
  default long write(ArrowReader batches, WriteMode mode) throws IOException {
    return write(batches, mode, WriteOptions.defaults());
  }

  /**
   * Like {@link #write(ArrowReader, WriteMode)}, with options. Only the caller's thread uses the
   * reader. With several threads the batches are written in any order, and at most two for each
   * thread wait in memory.
   */
  long write(ArrowReader batches, WriteMode mode, WriteOptions options) throws IOException;

  /**
   * Writes every row of a scan, or nothing, and returns the number of rows. Each of the write's
   * threads reads a run of the scan's partitions, so the rows keep their order. A scan with a limit
   * or aggregates is written by one thread.
   */
  long write(Scan scan, WriteMode mode, WriteOptions options);

  /** Starts a batch write. The caller closes the writer. */
  default Writer writer(SourceSchema schema, WriteMode mode) {
    return writer(schema, mode, List.of());
  }

  /** Starts a batch write that is {@linkplain WriteOptions#withPartitionBy(List) partitioned}. */
  Writer writer(SourceSchema schema, WriteMode mode, List<String> partitionBy);

  /** Starts the write of one epoch of a streaming query. The caller closes the writer. */
  default Writer writer(SourceSchema schema, WriteMode mode, Epoch epoch) {
    return writer(schema, mode, List.of(), epoch);
  }

  /** Starts an epoch that is {@linkplain WriteOptions#withPartitionBy(List) partitioned}. */
  Writer writer(SourceSchema schema, WriteMode mode, List<String> partitionBy, Epoch epoch);

  /**
   * Returns the source's way with single files. Its options need not name a path for this.
   *
   * @throws RequestException if the source declares neither {@code FILE_READ} nor {@code
   *     FILE_WRITE}
   */
  FileFormat fileFormat();

  /** Frees the library's handle. Closing twice does nothing. */
  @Override
  void close();
}
