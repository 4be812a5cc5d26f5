package dev.nativesource.benchmarks;

import java.io.IOException;
import java.util.List;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Answers that tell whether two readers gave the same rows, in any order. */
final class Checksums {
  private Checksums() {}

  /** Returns the row count and the sum of the first column, which is cheap enough to time. */
  static List<Long> ofFirstColumn(ArrowReader reader) throws IOException {
    long rows = 0;
    long sum = 0;
    while (reader.loadNextBatch()) {
      VectorSchemaRoot batch = reader.getVectorSchemaRoot();
      sum += sum(batch.getVector(0).getDataBuffer().memoryAddress(), batch.getRowCount());
      rows += batch.getRowCount();
    }
    return List.of(rows, sum);
  }

  private static long sum(long address, int count) {
    long sum = 0;
    for (int row = 0; row < count; row++) {
      sum += MemoryUtil.getLong(address + 8L * row);
    }
    return sum;
  }

  /** Returns a hash of every value. */
  static long ofAllValues(ArrowReader reader) throws IOException {
    long sum = 0;
    while (reader.loadNextBatch()) {
      VectorSchemaRoot batch = reader.getVectorSchemaRoot();
      for (int row = 0; row < batch.getRowCount(); row++) {
        long hash = 0;
        for (FieldVector vector : batch.getFieldVectors()) {
          hash = Long.rotateLeft(hash * 31 + vector.hashCode(row), 7);
        }
        sum += hash;
      }
    }
    return sum;
  }
}
