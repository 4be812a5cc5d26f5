package dev.nativesource.spark;

import dev.nativesource.NativeSource;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.predicate.Predicates;
import dev.nativesource.scan.Reader;
import dev.nativesource.scan.Scan;
import dev.nativesource.schema.SourceSchema;
import java.util.List;
import java.util.OptionalInt;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.StructType;

/** One scan of a native source. Spark reuses the results of scans that are equal. */
record NativeScan(
    SourceCall call,
    SourceSchema schema,
    StructType readSchema,
    List<Predicate> filter,
    OptionalInt limit)
    implements org.apache.spark.sql.connector.read.Scan, org.apache.spark.sql.connector.read.Batch {

  private static final int LONGEST_FILTER_TEXT = 1000;

  private Scan refine(NativeSource source) {
    Scan scan = source.scan(schema);
    if (readSchema.size() < schema.columns().size()) {
      scan = scan.select(readSchema.fieldNames());
    }
    if (!filter.isEmpty()) {
      scan = scan.where(Predicates.and(filter));
    }
    return limit.isPresent() ? scan.limit(limit.getAsInt()) : scan;
  }

  /** Shows what the library is offered. Spark asks often, so this makes no native call. */
  @Override
  public String description() {
    String filters = filter.toString();
    return "PushedFilters: "
        + (filters.length() > LONGEST_FILTER_TEXT
            ? filters.substring(0, LONGEST_FILTER_TEXT) + "...]"
            : filters)
        + (limit.isPresent() ? ", PushedLimit: LIMIT " + limit.getAsInt() : "")
        + ", ReadSchema: "
        + readSchema.simpleString();
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public NativeScan toBatch() {
    return this;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return call.apply(
        source -> {
          try (Reader reader = refine(source).reader()) {
            return ReaderFactory.wrap(reader.planPartitions());
          }
        });
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    return new ReaderFactory(call.shipment());
  }

  @Override
  public NativeStream toMicroBatchStream(String checkpointLocation) {
    return new NativeStream(
        call,
        source -> refine(source).stream(),
        new InitialOffsetFile(checkpointLocation, call.session()));
  }

  @Override
  public String toString() {
    return call + " " + description();
  }
}
