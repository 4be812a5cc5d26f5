package dev.nativesource.spark.vector;

import org.apache.arrow.vector.FieldVector;
import org.apache.spark.sql.catalyst.util.STUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.GeographyType;
import org.apache.spark.sql.types.GeometryType;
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
    if (bytes == null) {
      return null;
    }
    return type instanceof GeometryType geometry
        ? STUtils.stGeomFromWKB(bytes, geometry.srid()).getBytes()
        : STUtils.stGeogFromWKB(bytes, ((GeographyType) type).srid()).getBytes();
  }

  @Override
  ArrowColumn arrow() {
    return wkb.arrow();
  }
}
