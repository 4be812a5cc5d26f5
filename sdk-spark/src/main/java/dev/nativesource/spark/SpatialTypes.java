package dev.nativesource.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nativesource.schema.ColumnType;
import java.io.IOException;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.GeographyType;
import org.apache.spark.sql.types.GeometryType;

/** Converts between Spark's geometries and geographies, and GeoArrow's well-known binary. */
final class SpatialTypes {
  static final String NAME = "geoarrow.wkb";

  private static final String SPHERICAL = "spherical";
  private static final ObjectMapper JSON = new ObjectMapper();

  private SpatialTypes() {}

  /** Returns nothing unless Spark knows the reference system and the kind of edges. */
  static Optional<DataType> toSpark(ColumnType.Extension type) {
    if (!type.name().equals(NAME) || !type.storage().equals(ColumnType.BINARY)) {
      return Optional.empty();
    }
    try {
      JsonNode metadata = JSON.readTree(type.metadata());
      String crs = metadata.path("crs").asText("");
      Optional<DataType> spatial =
          switch (metadata.path("edges").asText("planar")) {
            case "planar" -> Optional.of(GeometryType.apply(crs));
            case SPHERICAL -> Optional.of(GeographyType.apply(crs, SPHERICAL));
            default -> Optional.empty();
          };
      return spatial.filter(it -> !fromSpark(it).equals(ColumnType.UNSUPPORTED));
    } catch (IOException | IllegalArgumentException unknownToSpark) {
      return Optional.empty();
    }
  }

  /** Well-known binary has no place for a reference system that differs from value to value. */
  static ColumnType fromSpark(DataType type) {
    ObjectNode metadata = JSON.createObjectNode();
    if (type instanceof GeometryType geometry && !geometry.isMixedSrid()) {
      metadata.put("crs", geometry.crs());
    } else if (type instanceof GeographyType geography && !geography.isMixedSrid()) {
      metadata.put("crs", geography.crs()).put("edges", SPHERICAL);
    } else {
      return ColumnType.UNSUPPORTED;
    }
    return new ColumnType.Extension(NAME, metadata.toString(), ColumnType.BINARY);
  }
}
