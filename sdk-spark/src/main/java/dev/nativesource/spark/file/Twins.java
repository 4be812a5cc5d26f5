package dev.nativesource.spark.file;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Field;

/** Vectors that share the buffers of others. A transfer would take those from their owner. */
final class Twins implements AutoCloseable {
  private final List<FieldVector> made = new ArrayList<>();

  /** Returns the values of a vector under a field of the same layout. */
  FieldVector of(FieldVector vector, Field field) {
    if (field.equals(vector.getField())) {
      return vector;
    }
    FieldVector twin = field.createVector(vector.getAllocator());
    made.add(twin);
    try (ArrowRecordBatch buffers =
        new VectorUnloader(VectorSchemaRoot.of(vector)).getRecordBatch()) {
      new VectorLoader(VectorSchemaRoot.of(twin)).load(buffers);
    }
    return twin;
  }

  @Override
  public void close() {
    made.forEach(FieldVector::close);
  }
}
