package dev.nativesource.spark;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.stream.MicroBatchStream;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.connector.read.streaming.ReadMaxRows;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;
import org.jspecify.annotations.Nullable;

/** The micro-batches of a native source, for one run of a query. Thread-safe. */
final class NativeStream
    implements org.apache.spark.sql.connector.read.streaming.MicroBatchStream,
        SupportsTriggerAvailableNow {
  private final SourceCall call;
  private final ScanRequest request;
  private final String checkpointLocation;
  private final ReadLimit defaultLimit;

  /**
   * Opened at its first use, because Spark does not stop the streams of a query that fails to
   * start.
   */
  private @Nullable MicroBatchStream stream;

  private @Nullable Offset initialOffset;
  private @Nullable Offset availableNow;
  private @Nullable Offset lastSeen;

  NativeStream(ScanRequest request, String checkpointLocation) {
    this.call = request.call();
    this.request = request;
    this.checkpointLocation = checkpointLocation;
    defaultLimit = readLimit(call);
  }

  private static ReadLimit readLimit(SourceCall call) {
    String rows = call.maxRowsPerTrigger();
    if (rows == null) {
      return ReadLimit.allAvailable();
    }

    if (!rows.matches("[1-9]\\d{0,17}")) {
      throw call.errors()
          .raise(
              NativeSourceException.of(
                  ErrorCode.INVALID_ARGUMENT,
                  call.name(),
                  "stream",
                  "expected a whole number above 0 as "
                      + SourceCall.MAX_ROWS_PER_TRIGGER
                      + " but found "
                      + rows,
                  null));
    }
    return ReadLimit.maxRows(Long.parseLong(rows));
  }

  @Override
  public ReadLimit getDefaultReadLimit() {
    return defaultLimit;
  }

  private synchronized MicroBatchStream stream() {
    if (stream == null) {
      stream = call.apply(source -> request.rows(source).select(request.columns()).stream());
    }
    return stream;
  }

  /**
   * Keeps the offset in the checkpoint. Spark logs only the ends of batches, so a restart during
   * the first would otherwise begin somewhere else.
   */
  @Override
  public synchronized Offset initialOffset() {
    if (initialOffset == null) {
      var file = new CheckpointFile(checkpointLocation, "initial-offset", call.session());
      String json = file.read().orElse(null);
      if (json == null) {
        json = call.errors().get(stream()::initialOffset).json();
        file.write(json);
      }
      initialOffset = deserializeOffset(json);
    }
    return initialOffset;
  }

  @Override
  public synchronized void prepareForTriggerAvailableNow() {
    // A library that has no checkpoint is asked for its initial offset first.
    initialOffset();
    availableNow = latestOffset();
  }

  @Override
  public Offset latestOffset() {
    return deserializeOffset(call.errors().get(stream()::latestOffset).json());
  }

  @Override
  public synchronized Offset latestOffset(Offset start, ReadLimit limit) {
    Offset end = availableNow == null ? latestOffset() : availableNow;
    lastSeen = end;
    return limit instanceof ReadMaxRows max
        ? deserializeOffset(
            call.errors()
                .get(() -> stream().limit(unwrap(start), unwrap(end), max.maxRows()))
                .json())
        : end;
  }

  /** The query's progress shows this beside the end of a micro-batch. */
  @Override
  public synchronized @Nullable Offset reportLatestOffset() {
    return lastSeen;
  }

  @Override
  public InputPartition[] planInputPartitions(Offset start, Offset end) {
    return NativePartition.wrap(
        call.errors().get(() -> stream().planPartitions(unwrap(start), unwrap(end))), call);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new ReaderFactory(call.shipment(), null);
  }

  @Override
  public Offset deserializeOffset(String json) {
    return new JsonOffset(json);
  }

  @Override
  public void commit(Offset end) {
    call.errors().run(() -> stream().commit(unwrap(end)));
  }

  @Override
  public synchronized void stop() {
    if (stream != null) {
      stream.close();
    }
  }

  @Override
  public String toString() {
    return "NativeStream[" + call + "]";
  }

  private static dev.nativesource.stream.Offset unwrap(Offset offset) {
    return new dev.nativesource.stream.Offset(offset.json());
  }

  private static final class JsonOffset extends Offset {
    private final String json;

    JsonOffset(String json) {
      this.json = json;
    }

    @Override
    public String json() {
      return json;
    }
  }
}
