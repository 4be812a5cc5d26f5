package dev.nativesource.internal.read;

import dev.nativesource.internal.decode.ColumnDecoder;
import dev.nativesource.internal.decode.FullChecks;
import dev.nativesource.scan.ReadOptions;
import dev.nativesource.schema.Column;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.Batch;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Turns the batches of one stream into the plan's rows and columns. */
final class Conformer {
  /** Whether views and dictionaries reach the caller. */
  enum Encodings {
    PLAIN,
    KEPT
  }

  private final ReadPlan plan;
  private final List<Field> sent;
  private final boolean fullChecks;

  /** One for each column of a batch that is needed, at that column's position. */
  private final ColumnDecoder[] decoders;

  private final int[] output;

  Conformer(ReadPlan plan, List<Field> sent, Encodings encodings, ReadOptions options) {
    this.plan = plan;
    this.sent = sent;
    this.fullChecks = options.fullChecks();
    List<Column> expected = plan.batchSchema.columns();
    ColumnDecoder.checkNames(expected, sent, "");
    boolean keep = encodings == Encodings.KEPT && plan.rowFilter == null;
    decoders = new ColumnDecoder[sent.size()];
    Stream.concat(plan.output.stream(), plan.filterInput.stream())
        .distinct()
        .forEach(
            i ->
                decoders[i] =
                    keep
                        ? ColumnDecoder.keepingEncoding(expected.get(i), sent.get(i), i)
                        : ColumnDecoder.of(expected.get(i), sent.get(i)));
    output = plan.output.stream().mapToInt(i -> i).toArray();
  }

  /** Returns whether this also serves another stream, which has these fields. */
  boolean accepts(List<Field> fields) {
    return sent.equals(fields);
  }

  List<Field> fields() {
    return plan.output.stream().map(i -> decoders[i].field()).toList();
  }

  /** Returns the wanted part of a batch, in the same memory, or null if no row is wanted. */
  @Nullable Batch apply(Batch batch) {
    if (fullChecks) {
      for (int i = 0; i < sent.size(); i++) {
        FullChecks.check(sent.get(i), batch.columns().get(i));
      }
    }
    int[] rows = matchingRows(batch);
    int rowCount = rows == null ? batch.rowCount() : rows.length;
    if (rowCount == 0) {
      return null;
    }
    var columns = new ArrayData[output.length];
    for (int i = 0; i < output.length; i++) {
      ColumnDecoder decoder = decoders[output[i]];
      ArrayData column = batch.columns().get(output[i]);
      columns[i] =
          rows == null
              ? decoder.all(column, batch.memory())
              : decoder.take(column, rows, batch.memory());
    }
    return new Batch(rowCount, Arrays.asList(columns), batch.memory());
  }

  /** Returns null when every row matches. */
  private int @Nullable [] matchingRows(Batch batch) {
    if (plan.rowFilter == null || batch.rowCount() == 0) {
      return null;
    }
    List<ArrayData> input =
        plan.filterInput.stream()
            .map(i -> decoders[i].all(batch.columns().get(i), batch.memory()))
            .toList();
    int[] rows = plan.rowFilter.select(batch.rowCount(), input);
    return rows.length == batch.rowCount() ? null : rows;
  }
}
