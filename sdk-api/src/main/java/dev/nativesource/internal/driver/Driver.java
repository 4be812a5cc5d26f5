package dev.nativesource.internal.driver;

import dev.nativesource.TaskContext;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.scan.RuntimeFilter;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.write.WriteMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Opens the handles of one loaded library. The caller owns each and closes it. Thread-safe.
 *
 * <p>The schemas that open a scan, a stream or a writer have only the source's {@link KnownTypes}.
 */
public interface Driver {
  /** The epoch id of a batch write. */
  long BATCH_EPOCH = -1;

  SourceHandle openSource(SourceDefinition source);

  ScanHandle openScan(SourceDefinition source, SourceSchema schema);

  StreamHandle openStream(SourceDefinition source, SourceSchema schema);

  /**
   * Starts a streaming query's write of one epoch, or a batch write if there is no query id.
   *
   * @param partitionBy exact names of columns, and none unless the source declares that it
   *     partitions
   */
  WriterHandle openWriter(
      SourceDefinition source,
      SourceSchema schema,
      WriteMode mode,
      List<String> partitionBy,
      @Nullable String queryId);

  /**
   * Opens one partition of a plan.
   *
   * @param schema the columns that the library has agreed to send
   * @param threads how many the library may keep busy, the calling one included
   * @param filters hints that the library can evaluate, and none unless it declares that it takes
   *     them
   */
  PartitionHandle openPartition(
      TaskContext task,
      ByteString state,
      SourceSchema schema,
      ByteString partition,
      int threads,
      List<RuntimeFilter> filters);

  /**
   * Starts one task's share of a write.
   *
   * @param file the absolute path or the location to write, if the state is from {@link
   *     SourceHandle#planFileWrites}
   */
  DataWriterHandle openDataWriter(
      TaskContext task, ByteString state, SourceSchema schema, long epochId, @Nullable String file);
}
