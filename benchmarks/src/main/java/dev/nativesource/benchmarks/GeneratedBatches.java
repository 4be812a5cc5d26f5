package dev.nativesource.benchmarks;

import static dev.nativesource.schema.Column.optional;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** Batches of 16 mixed columns in one root, which is reset and set row by row, as engines do. */
final class GeneratedBatches extends ArrowReader {
  static final int ROWS = 8192;

  private static final List<ColumnType> TYPES =
      List.of(
          ColumnType.LONG,
          ColumnType.INTEGER,
          ColumnType.DOUBLE,
          ColumnType.STRING,
          new ColumnType.Decimal(18, 2),
          ColumnType.DATE,
          ColumnType.DOUBLE,
          ColumnType.STRING);

  static final SourceSchema SCHEMA =
      new SourceSchema(
          IntStream.range(0, 16)
              .mapToObj(i -> optional("c" + i, TYPES.get(i % TYPES.size())))
              .toList());

  private static final byte[][] WORDS =
      IntStream.range(0, ROWS).mapToObj(i -> ("value-" + i).getBytes(UTF_8)).toArray(byte[][]::new);

  private final int batches;
  private final boolean refills;
  private int loaded;

  /** Unless it refills, the reader gives its first batch again and again. */
  GeneratedBatches(BufferAllocator allocator, int batches, boolean refills) {
    super(allocator);
    this.batches = batches;
    this.refills = refills;
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    if (loaded == batches) {
      return false;
    }
    if (refills || loaded == 0) {
      VectorSchemaRoot root = getVectorSchemaRoot();
      root.getFieldVectors().forEach(vector -> fill(vector, loaded));
      root.setRowCount(ROWS);
    }
    loaded++;
    return true;
  }

  private static void fill(FieldVector vector, int first) {
    vector.reset();
    for (int row = 0; row < ROWS; row++) {
      int value = first + row;
      if (vector instanceof BigIntVector longs) {
        longs.setSafe(row, value);
      } else if (vector instanceof IntVector integers) {
        integers.setSafe(row, value);
      } else if (vector instanceof Float8Vector doubles) {
        doubles.setSafe(row, value);
      } else if (vector instanceof DecimalVector decimals) {
        decimals.setSafe(row, value);
      } else if (vector instanceof DateDayVector dates) {
        dates.setSafe(row, value);
      } else {
        ((VarCharVector) vector).setSafe(row, WORDS[value % ROWS]);
      }
    }
  }

  @Override
  public long bytesRead() {
    return 0;
  }

  @Override
  protected void closeReadSource() {}

  @Override
  protected Schema readSchema() {
    return SCHEMA.toArrow();
  }
}
