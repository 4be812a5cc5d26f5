package dev.nativesource.cli.output;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.nativesource.cli.terminal.Grid;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Writes rows for people to read. */
final class Table {
  private Table() {}

  static void write(SourceSchema schema, ArrowReader batches, OutputStream out) throws IOException {
    List<Column> columns = schema.columns();
    var grid = new Grid(out, schema.names(), i -> isNumber(columns.get(i).type()));
    while (batches.loadNextBatch()) {
      VectorSchemaRoot batch = batches.getVectorSchemaRoot();
      for (int row = 0; row < batch.getRowCount(); row++) {
        List<String> cells = new ArrayList<>(columns.size());
        for (int i = 0; i < columns.size(); i++) {
          cells.add(cell(columns.get(i).type(), batch.getVector(i), row));
        }
        grid.add(cells);
      }
      grid.flush();
    }
    grid.flush();
  }

  private static String cell(ColumnType type, ValueVector vector, int row) throws IOException {
    if (vector.isNull(row)) {
      return "NULL";
    }
    return switch (vector.getMinorType()) {
      case LIST, FIXED_SIZE_LIST, MAP, STRUCT -> {
        var text = new StringWriter();
        try (JsonGenerator json = JsonLines.generator(text)) {
          JsonLines.writeValue(json, type, vector, row);
        }
        yield text.toString();
      }
      default -> Scalars.text(type, vector, row);
    };
  }

  private static boolean isNumber(ColumnType type) {
    return switch (type.arrowType().getTypeID()) {
      case Int, FloatingPoint, Decimal -> true;
      default -> false;
    };
  }
}
