package dev.nativesource.benchmarks.trino;

import io.trino.spi.Page;
import io.trino.spi.block.Block;
import io.trino.spi.block.IntArrayBlock;
import io.trino.spi.block.LongArrayBlock;
import io.trino.spi.block.VariableWidthBlock;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Sums that are equal for the same rows of lineitem, as pages or as batches and in any order. */
final class Checksums {
  private Checksums() {}

  /** Adds the row count to the sum of the first column, which is cheap enough to time. */
  static long ofFirstColumn(Page page) {
    var keys = (LongArrayBlock) page.getBlock(0);
    long sum = page.getPositionCount();
    for (int row = 0; row < keys.getPositionCount(); row++) {
      sum += keys.getLong(row);
    }
    return sum;
  }

  static long ofFirstColumn(VectorSchemaRoot batch) {
    long keys = batch.getVector(0).getDataBuffer().memoryAddress();
    int rows = batch.getRowCount();
    long sum = rows;
    for (int row = 0; row < rows; row++) {
      sum += MemoryUtil.getLong(keys + 8L * row);
    }
    return sum;
  }

  static long ofAllValues(Page page) {
    long[] hashes = new long[page.getPositionCount()];
    for (int column = 0; column < page.getChannelCount(); column++) {
      Block block = page.getBlock(column);
      Arrays.setAll(hashes, row -> mix(hashes[row], value(block, row)));
    }
    return Arrays.stream(hashes).sum();
  }

  static long ofAllValues(VectorSchemaRoot batch) {
    long[] hashes = new long[batch.getRowCount()];
    List<FieldVector> vectors = batch.getFieldVectors();
    for (FieldVector vector : vectors) {
      Arrays.setAll(hashes, row -> mix(hashes[row], value(vector, row)));
    }
    return Arrays.stream(hashes).sum();
  }

  private static long mix(long hash, long value) {
    return Long.rotateLeft(hash * 31 + value, 7);
  }

  private static long value(Block block, int row) {
    return switch (block) {
      case IntArrayBlock ints -> ints.getInt(row);
      case LongArrayBlock longs -> longs.getLong(row);
      default -> Arrays.hashCode(((VariableWidthBlock) block).getSlice(row).getBytes());
    };
  }

  private static long value(FieldVector vector, int row) {
    if (vector instanceof BaseFixedWidthVector fixed) {
      long start = (long) fixed.getTypeWidth() * row;
      return fixed.getTypeWidth() == Integer.BYTES
          ? fixed.getDataBuffer().getInt(start)
          : fixed.getDataBuffer().getLong(start);
    }
    return Arrays.hashCode(((VarCharVector) vector).get(row));
  }
}
