package dev.nativesource.benchmarks;

import dev.hardwood.reader.ColumnReader;
import dev.hardwood.reader.ColumnReaders;
import dev.hardwood.reader.LayerKind;
import dev.hardwood.reader.Validity;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowReader;

/**
 * A hash of every value, null and list of some rows, in any order, that is the same for Arrow's
 * vectors and for Hardwood's arrays. Hardwood has no structs, so both are hashed leaf by leaf.
 */
final class RowHashes {
  private RowHashes() {}

  static long of(ArrowReader reader) throws IOException {
    long sum = 0;
    while (reader.loadNextBatch()) {
      VectorSchemaRoot batch = reader.getVectorSchemaRoot();
      sum += sum(batch.getFieldVectors().stream().flatMap(RowHashes::leaves), batch.getRowCount());
    }
    return sum;
  }

  static long of(ColumnReaders columns) {
    long sum = 0;
    while (columns.nextBatch()) {
      IntStream leaves = IntStream.range(0, columns.getColumnCount());
      sum +=
          sum(leaves.mapToObj(at -> leaf(columns.getColumnReader(at))), columns.getRecordCount());
    }
    return sum;
  }

  private static long sum(Stream<IntToLongFunction> leaves, int rows) {
    long[] hashes = new long[rows];
    leaves.forEachOrdered(
        leaf -> Arrays.setAll(hashes, row -> mix(hashes[row], leaf.applyAsLong(row))));
    return Arrays.stream(hashes).sum();
  }

  private static Stream<IntToLongFunction> leaves(FieldVector vector) {
    List<FieldVector> children = vector.getChildrenFromFields();
    Stream<IntToLongFunction> leaves =
        switch (vector) {
          case StructVector _ -> children.stream().flatMap(RowHashes::leaves);
          case ListVector list ->
              leaves(children.getFirst()).map(leaf -> listOf(list::getElementStartIndex, leaf));
          case BitVector bits -> Stream.of(bits::get);
          case VarCharVector text -> Stream.of(at -> Arrays.hashCode(text.get(at)));
          case BaseFixedWidthVector fixed when fixed.getTypeWidth() == 4 ->
              Stream.of(at -> fixed.getDataBuffer().getInt(4L * at));
          default -> Stream.of(at -> vector.getDataBuffer().getLong(8L * at));
        };
    return leaves.map(leaf -> nullable(vector::isNull, leaf));
  }

  private static IntToLongFunction leaf(ColumnReader column) {
    IntToLongFunction leaf = nullable(column.getLeafValidity()::isNull, values(column));
    for (int layer = column.getLayerCount() - 1; layer >= 0; layer--) {
      if (column.getLayerKind(layer) == LayerKind.REPEATED) {
        int[] offsets = column.getLayerOffsets(layer);
        leaf = listOf(at -> offsets[at], leaf);
      }
      Validity validity = column.getLayerValidity(layer);
      leaf = nullable(validity::isNull, leaf);
    }
    return leaf;
  }

  /** Hardwood completes the arrays of a batch when they are first asked for, as they are here. */
  static IntToLongFunction values(ColumnReader column) {
    return switch (column.getColumnSchema().type()) {
      case BOOLEAN -> {
        boolean[] values = column.getBooleans();
        yield at -> values[at] ? 1 : 0;
      }
      case INT32 -> {
        int[] values = column.getInts();
        yield at -> values[at];
      }
      case INT64 -> {
        long[] values = column.getLongs();
        yield at -> values[at];
      }
      case FLOAT -> {
        float[] values = column.getFloats();
        yield at -> Float.floatToRawIntBits(values[at]);
      }
      case DOUBLE -> {
        double[] values = column.getDoubles();
        yield at -> Double.doubleToRawLongBits(values[at]);
      }
      default -> {
        byte[] bytes = column.getBinaryValues();
        int[] offsets = column.getBinaryOffsets();
        yield at -> Arrays.hashCode(Arrays.copyOfRange(bytes, offsets[at], offsets[at + 1]));
      }
    };
  }

  private static IntToLongFunction nullable(IntPredicate isNull, IntToLongFunction value) {
    return at -> isNull.test(at) ? 0 : mix(1, value.applyAsLong(at));
  }

  private static IntToLongFunction listOf(IntUnaryOperator start, IntToLongFunction element) {
    return at -> {
      long hash = 1;
      for (int next = start.applyAsInt(at); next < start.applyAsInt(at + 1); next++) {
        hash = mix(hash, element.applyAsLong(next));
      }
      return hash;
    };
  }

  private static long mix(long hash, long value) {
    return Long.rotateLeft((hash * 31 + value) * 0x9E3779B97F4A7C15L, 29);
  }
}
