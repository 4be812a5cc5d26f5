package dev.nativesource.spark.vector;

import dev.nativesource.spark.version.Shapes;
import org.apache.arrow.vector.FieldVector;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Well-known binary, as Spark holds a geometry or a geography: checked, and with its SRID. */
final class SpatialView extends View {
  private final View wkb;

  SpatialView(String path, DataType type, FieldVector vector, View wkb) {
    super(path, type, vector);
    this.wkb = wkb;
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    byte[] bytes = wkb.getBinary(row);
    return bytes == null ? null : Shapes.fromWkb(type, bytes);
  }

  @Override
  ArrowColumn arrow() {
    return wkb.arrow();
  }
}
