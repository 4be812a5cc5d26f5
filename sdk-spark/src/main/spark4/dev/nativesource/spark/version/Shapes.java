package dev.nativesource.spark.version;

import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.STUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.GeographyType;
import org.apache.spark.sql.types.GeometryType;

/** Geometries and geographies, for callers that have asked {@link NewerTypes#hasShapes}. */
@Since("4.2")
public final class Shapes {
  private Shapes() {}

  static boolean isShape(DataType type) {
    return type instanceof GeometryType || type instanceof GeographyType;
  }

  /** Throws an {@link IllegalArgumentException} for a reference system that Spark lacks. */
  public static DataType type(String crs, boolean spherical) {
    return spherical ? GeographyType.apply(crs, "spherical") : GeometryType.apply(crs);
  }

  /** Returns nothing if the reference system differs from value to value. */
  public static Optional<String> crs(DataType type) {
    if (type instanceof GeometryType geometry) {
      return geometry.isMixedSrid() ? Optional.empty() : Optional.of(geometry.crs());
    }
    var geography = (GeographyType) type;
    return geography.isMixedSrid() ? Optional.empty() : Optional.of(geography.crs());
  }

  /** Checks well-known binary, and adds the type's SRID. */
  public static byte[] fromWkb(DataType type, byte[] wkb) {
    return type instanceof GeometryType geometry
        ? STUtils.stGeomFromWKB(wkb, geometry.srid()).getBytes()
        : STUtils.stGeogFromWKB(wkb, ((GeographyType) type).srid()).getBytes();
  }

  public static byte[] toWkb(SpecializedGetters row, int ordinal) {
    // Spark holds a geography as it does a geometry.
    return STUtils.stGeomAsBinary(row.getBinaryView(ordinal));
  }
}
