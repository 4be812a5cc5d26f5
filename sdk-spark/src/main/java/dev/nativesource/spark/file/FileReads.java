package dev.nativesource.spark.file;

import dev.nativesource.Capability;
import dev.nativesource.file.FileReaderFactory;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spark.Errors;
import dev.nativesource.spark.Shipment;
import dev.nativesource.spark.SourceCall;
import dev.nativesource.spark.SparkTypes;
import dev.nativesource.spark.join.BroadcastKeys;
import dev.nativesource.spark.vector.UnsafeRows;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * What the tasks of one scan open their files with.
 *
 * @param columnar whether Spark wants batches in place of rows
 * @param hostFiles whether the library can read a file that is not local
 */
public record FileReads(
    FileReaderFactory files,
    StructType schema,
    StructType partitionSchema,
    boolean columnar,
    Shipment shipment,
    boolean hostFiles,
    boolean ignoreCorruptFiles,
    List<BroadcastKeys> keys,
    Accumulators metrics)
    implements Function1<PartitionedFile, Iterator<InternalRow>>, Serializable {
  /** Has the library plan the reads that Spark asks a file format for. */
  public static FileReads plan(
      SourceCall call,
      StructType requiredSchema,
      StructType partitionSchema,
      List<Filter> filters,
      List<BroadcastKeys> keys,
      scala.collection.immutable.Map<String, String> options,
      Configuration hadoop,
      Accumulators metrics) {
    SourceSchema schema = SparkTypes.fromSpark(requiredSchema);
    return call.applyTo(
        requiredSchema,
        opened ->
            new FileReads(
                opened.fileFormat().readerFactory(schema, Hints.of(filters, schema)),
                SparkTypes.toSpark(schema.columns()),
                partitionSchema,
                options.get(FileFormat.OPTION_RETURNING_BATCH()).contains("true"),
                call.shipment(hadoop),
                opened.capabilities().contains(Capability.HOST_FILES),
                new FileSourceOptions(options).ignoreCorruptFiles(),
                keys,
                metrics));
  }

  @Override
  public Iterator<InternalRow> apply(PartitionedFile file) {
    return asWanted(new FileBatches(this, file));
  }

  /** Spark passes batches through an iterator of rows, and closes it. */
  @SuppressWarnings("unchecked")
  public Iterator<InternalRow> asWanted(FileBatches batches) {
    return columnar
        ? (Iterator<InternalRow>) (Iterator<?>) batches
        : new Rows(batches, new UnsafeRows(types()));
  }

  private DataType[] types() {
    return Stream.concat(Stream.of(schema.fields()), Stream.of(partitionSchema.fields()))
        .map(StructField::dataType)
        .toArray(DataType[]::new);
  }

  private static final class Rows extends AbstractIterator<InternalRow> implements Closeable {
    private final FileBatches batches;
    private final UnsafeRows rows;

    Rows(FileBatches batches, UnsafeRows rows) {
      this.batches = batches;
      this.rows = rows;
    }

    @Override
    public boolean hasNext() {
      while (!rows.hasNext() && batches.hasNext()) {
        rows.load(batches.next());
      }
      return rows.hasNext();
    }

    @Override
    public InternalRow next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      try {
        return rows.next();
      } catch (Exception | InternalError e) {
        throw Errors.rethrow(batches.forSpark(e));
      }
    }

    @Override
    public void close() throws IOException {
      batches.close();
    }
  }
}
