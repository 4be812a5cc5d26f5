package dev.nativesource.internal.read;

import dev.nativesource.internal.decode.ColumnDecoder;
import dev.nativesource.internal.decode.FieldSelection;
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

/** Turns the batches of one stream into the wanted rows, columns and fields. */
final class Conformer {
  /** Whether views and dictionaries reach the caller. */
  enum Encodings {
    PLAIN,
    KEPT
  }

  /** A column to return. It loses its other fields first, so that those are never decoded. */
  private record Output(int position, FieldSelection fields, ColumnDecoder decoder) {}

  private final Residual residual;
  private final List<Field> sent;
  private final boolean fullChecks;

  /** One for each column of a batch that is needed, at that column's position. */
  private final ColumnDecoder[] decoders;

  private final Output[] output;

  Conformer(Residual residual, List<Field> sent, Encodings encodings, ReadOptions options) {
    this.residual = residual;
    this.sent = sent;
    this.fullChecks = options.fullChecks();
    List<Column> expected = residual.input.columns();
    ColumnDecoder.checkNames(expected, sent, "");
    boolean keep = encodings == Encodings.KEPT && residual.rowFilter == null;
    decoders = new ColumnDecoder[sent.size()];
    Stream.concat(residual.output.stream(), residual.filterInput.stream())
        .distinct()
        .forEach(
            i ->
                decoders[i] =
                    keep
                        ? ColumnDecoder.keepingEncoding(expected.get(i), sent.get(i), i)
                        : ColumnDecoder.of(expected.get(i), sent.get(i)));
    output = new Output[residual.output.size()];
    Arrays.setAll(
        output, i -> output(residual.output.get(i), residual.outputSchema.columns().get(i)));
  }

  private Output output(int position, Column wanted) {
    var fields = FieldSelection.between(residual.input.columns().get(position), wanted);
    return new Output(
        position,
        fields,
        fields.equals(FieldSelection.ALL)
            ? decoders[position]
            : ColumnDecoder.of(wanted, fields.apply(sent.get(position))));
  }

  /** Returns whether this also serves another stream, which has these fields. */
  boolean accepts(List<Field> fields) {
    return sent.equals(fields);
  }

  List<Field> fields() {
    return Stream.of(output).map(column -> column.decoder().field()).toList();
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
      int position = output[i].position();
      ColumnDecoder decoder = output[i].decoder();
      ArrayData column =
          output[i].fields().apply(sent.get(position), batch.columns().get(position));
      columns[i] =
          rows == null
              ? decoder.all(column, batch.memory())
              : decoder.take(column, rows, batch.memory());
    }
    return new Batch(rowCount, Arrays.asList(columns), batch.memory());
  }

  /** Returns null when every row matches. */
  private int @Nullable [] matchingRows(Batch batch) {
    if (residual.rowFilter == null || batch.rowCount() == 0) {
      return null;
    }
    List<ArrayData> input =
        residual.filterInput.stream()
            .map(i -> decoders[i].all(batch.columns().get(i), batch.memory()))
            .toList();
    int[] rows = residual.rowFilter.select(batch.rowCount(), input);
    return rows.length == batch.rowCount() ? null : rows;
  }
}
