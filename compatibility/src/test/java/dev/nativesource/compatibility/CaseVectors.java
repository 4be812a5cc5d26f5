package dev.nativesource.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import java.util.HexFormat;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeMilliVector;
import org.apache.arrow.vector.TimeNanoVector;
import org.apache.arrow.vector.TimeSecVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Turns the columns of predicates/arrow-types.json into Arrow vectors. */
final class CaseVectors {
  private CaseVectors() {}

  static List<Column> columns(JsonNode columns) {
    return columns
        .valueStream()
        .map(column -> Column.optional(column.get("name").asText(), type(column)))
        .toList();
  }

  private static ColumnType type(JsonNode column) {
    if (column.has("fields")) {
      return new ColumnType.Struct(columns(column.get("fields")));
    }
    ColumnType type = ColumnType.parse(column.get("dataType").asText());
    if (column.has("zone") && type.arrowType() instanceof ArrowType.Timestamp time) {
      return ColumnType.of(new ArrowType.Timestamp(time.getUnit(), column.get("zone").asText()));
    }
    return column.has("extension")
        ? new ColumnType.Extension(column.get("extension").asText(), "", type)
        : type;
  }

  /** Puts a row of the columns at an index of their vectors. */
  static void set(List<FieldVector> vectors, int at, JsonNode columns, int row) {
    for (int i = 0; i < columns.size(); i++) {
      JsonNode value = columns.get(i).get("values").get(row);
      if (value.isNull()) {
        continue;
      }
      switch (vectors.get(i)) {
        case StructVector struct -> {
          struct.setIndexDefined(at);
          set(struct.getChildrenFromFields(), at, columns.get(i).get("fields"), row);
        }
        case TimeStampVector counts -> counts.setSafe(at, value.asLong());
        case TimeSecVector counts -> counts.setSafe(at, value.asInt());
        case TimeMilliVector counts -> counts.setSafe(at, value.asInt());
        case TimeMicroVector counts -> counts.setSafe(at, value.asLong());
        case TimeNanoVector counts -> counts.setSafe(at, value.asLong());
        case VarCharVector texts -> texts.setSafe(at, value.asText().getBytes(UTF_8));
        case FixedSizeBinaryVector uuids ->
            uuids.setSafe(at, HexFormat.of().parseHex(value.asText().replace("-", "")));
        default -> throw new AssertionError(vectors.get(i).getField());
      }
    }
  }
}
