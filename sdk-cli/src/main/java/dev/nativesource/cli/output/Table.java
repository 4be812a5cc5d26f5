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
  /** Spells the values of a column that are not null. */
  private interface Cell {
    String text(int row) throws IOException;
  }

  private Table() {}

  static void write(SourceSchema schema, ArrowReader batches, OutputStream out) throws IOException {
    List<Column> columns = schema.columns();
    var grid = new Grid(out, schema.names(), i -> isNumber(columns.get(i).type()));
    while (batches.loadNextBatch()) {
      VectorSchemaRoot batch = batches.getVectorSchemaRoot();
      List<Cell> texts = batch.getFieldVectors().stream().map(Table::cell).toList();
      for (int row = 0; row < batch.getRowCount(); row++) {
        List<String> cells = new ArrayList<>(columns.size());
        for (int i = 0; i < columns.size(); i++) {
          cells.add(batch.getVector(i).isNull(row) ? "NULL" : texts.get(i).text(row));
        }
        grid.add(cells);
      }
      grid.flush();
    }
    grid.flush();
  }

  private static Cell cell(ValueVector vector) {
    if (!vector.getField().getType().isComplex()) {
      return Scalars.text(vector)::apply;
    }
    JsonLines.Value nested = JsonLines.value(vector);
    return row -> {
      var text = new StringWriter();
      try (JsonGenerator json = JsonLines.generator(text)) {
        nested.write(json, row);
      }
      return text.toString();
    };
  }

  private static boolean isNumber(ColumnType type) {
    return switch (type.arrowType().getTypeID()) {
      case Int, FloatingPoint, Decimal -> true;
      default -> false;
    };
  }
}
