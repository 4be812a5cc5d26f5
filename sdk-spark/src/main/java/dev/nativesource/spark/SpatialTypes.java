package dev.nativesource.spark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.spark.version.NewerTypes;
import dev.nativesource.spark.version.Shapes;
import java.io.IOException;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;

/** Converts between Spark's geometries and geographies, and GeoArrow's well-known binary. */
final class SpatialTypes {
  static final String NAME = "geoarrow.wkb";

  private static final String SPHERICAL = "spherical";
  private static final ObjectMapper JSON = new ObjectMapper();

  private SpatialTypes() {}

  /** Returns nothing unless Spark knows the reference system and the kind of edges. */
  static Optional<DataType> toSpark(ColumnType.Extension type) {
    if (!NewerTypes.hasShapes()
        || !type.name().equals(NAME)
        || !type.storage().equals(ColumnType.BINARY)) {
      return Optional.empty();
    }
    try {
      JsonNode metadata = JSON.readTree(type.metadata());
      String crs = metadata.path("crs").asText("");
      Optional<DataType> spatial =
          switch (metadata.path("edges").asText("planar")) {
            case "planar" -> Optional.of(Shapes.type(crs, /* spherical= */ false));
            case SPHERICAL -> Optional.of(Shapes.type(crs, /* spherical= */ true));
            default -> Optional.empty();
          };
      return spatial.filter(it -> !fromSpark(it).equals(ColumnType.UNSUPPORTED));
    } catch (IOException | IllegalArgumentException unknownToSpark) {
      return Optional.empty();
    }
  }

  /** Well-known binary has no place for a reference system that differs from value to value. */
  static ColumnType fromSpark(DataType type) {
    Optional<String> crs = NewerTypes.isShape(type) ? Shapes.crs(type) : Optional.empty();
    if (crs.isEmpty()) {
      return ColumnType.UNSUPPORTED;
    }
    ObjectNode metadata = JSON.createObjectNode().put("crs", crs.get());
    if (type.typeName().startsWith("geography")) {
      metadata.put("edges", SPHERICAL);
    }
    return new ColumnType.Extension(NAME, metadata.toString(), ColumnType.BINARY);
  }
}
