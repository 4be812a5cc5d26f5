package dev.nativesource.spark;

import dev.nativesource.scan.Aggregate;
import dev.nativesource.spark.version.SparkUtils;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.Function2;

/**
 * A library's partial aggregates, as rows that Spark merges to the right answer.
 *
 * <p>Spark casts a partial sum to a long, or to the type of the decimals that were summed. So a sum
 * that does not fit comes in pieces that do, over no more rows than it stands for, and Spark's own
 * addition decides what an overflow means. Spark also takes the sum of no counts for null, so
 * without groups each partition starts with the row of no values.
 */
final class PartialRows implements PartitionReader<InternalRow> {
  /** The columns of the rows: the groups, and then one for each function. */
  record Shape(StructType schema, List<Aggregate.Kind> functions) implements Serializable {
    static Shape of(PushedAggregates pushed) {
      return new Shape(pushed.schema(), pushed.aggregates().stream().map(Aggregate::kind).toList());
    }
  }

  private final @Nullable PartitionReader<ColumnarBatch> batches;
  private final List<Cell> cells = new ArrayList<>();
  private final @Nullable Object[] values;
  private final InternalRow row;
  private Iterator<InternalRow> rows = Collections.emptyIterator();
  private boolean unfinished;

  /** Takes null for the batches of a scan that has no partition. */
  PartialRows(Shape shape, @Nullable PartitionReader<ColumnarBatch> batches) {
    this.batches = batches;
    values = new Object[shape.schema().size()];
    row = SparkUtils.row(values);
    int groups = values.length - shape.functions().size();
    for (int i = 0; i < values.length; i++) {
      DataType type = shape.schema().fields()[i].dataType();
      Aggregate.Kind function = i < groups ? null : shape.functions().get(i - groups);
      cells.add(
          function == Aggregate.Kind.SUM && !type.equals(DataTypes.DoubleType)
              ? new ExactSum(type)
              : new Plain(type, function));
    }
    unfinished = groups == 0;
  }

  @Override
  public boolean next() throws IOException {
    if (!unfinished && !load()) {
      return false;
    }
    Arrays.setAll(values, i -> cells.get(i).take());
    unfinished = false;
    for (Cell cell : cells) {
      unfinished |= cell.hasMore();
    }
    return true;
  }

  private boolean load() throws IOException {
    while (!rows.hasNext()) {
      if (batches == null || !batches.next()) {
        return false;
      }
      rows = batches.get().rowIterator();
    }
    InternalRow partial = rows.next();
    for (int i = 0; i < values.length; i++) {
      cells.get(i).load(partial, i);
    }
    return true;
  }

  @Override
  public InternalRow get() {
    return row;
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return batches == null ? new CustomTaskMetric[0] : batches.currentMetricsValues();
  }

  @Override
  public void close() throws IOException {
    if (batches != null) {
      batches.close();
    }
  }

  /** One column of a partial row. Once its value is taken, it gives what changes no result. */
  private interface Cell {
    void load(InternalRow partial, int column);

    @Nullable Object take();

    default boolean hasMore() {
      return false;
    }
  }

  private static final class Plain implements Cell {
    private final Function2<SpecializedGetters, Object, Object> getter;
    private final boolean isGroup;
    private final @Nullable Object neutral;
    private @Nullable Object value;

    Plain(DataType type, Aggregate.@Nullable Kind function) {
      getter = InternalRow.getAccessor(type, /* nullable= */ true);
      isGroup = function == null;
      neutral = function == Aggregate.Kind.COUNT ? Long.valueOf(0) : null;
      value = neutral;
    }

    @Override
    public void load(InternalRow partial, int column) {
      value = getter.apply(partial, column);
    }

    @Override
    public @Nullable Object take() {
      Object taken = value;
      value = isGroup ? value : neutral;
      return taken;
    }
  }

  private static final class ExactSum implements Cell {
    private final @Nullable DecimalType decimals;
    private final BigDecimal greatest;
    private final BigDecimal least;
    private @Nullable BigDecimal rest;

    ExactSum(DataType type) {
      if (type instanceof DecimalType decimal) {
        decimals = decimal;
        greatest = new BigDecimal("9".repeat(decimal.precision())).movePointLeft(decimal.scale());
        least = greatest.negate();
      } else {
        decimals = null;
        greatest = BigDecimal.valueOf(Long.MAX_VALUE);
        least = BigDecimal.valueOf(Long.MIN_VALUE);
      }
    }

    @Override
    public void load(InternalRow partial, int column) {
      rest =
          partial.isNullAt(column)
              ? null
              : partial
                  .getDecimal(column, DecimalType.MAX_PRECISION(), greatest.scale())
                  .toJavaBigDecimal();
    }

    @Override
    public @Nullable Object take() {
      if (rest == null) {
        return null;
      }
      BigDecimal piece = rest.min(greatest).max(least);
      rest = piece.compareTo(rest) == 0 ? null : rest.subtract(piece);
      return decimals == null
          ? (Object) piece.longValueExact()
          : Decimal.apply(piece, decimals.precision(), decimals.scale());
    }

    @Override
    public boolean hasMore() {
      return rest != null;
    }
  }
}
