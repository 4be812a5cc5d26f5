package dev.nativesource.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.nativesource.cli.terminal.Text;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.ColumnType;
import dev.nativesource.schema.SourceSchema;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.BaseListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Writes each row as a JSON object on its own line. */
final class JsonLines {
  private static final JsonFactory JSON =
      new JsonFactoryBuilder().rootValueSeparator("").characterEscapes(new Controls()).build();

  private JsonLines() {}

  static JsonGenerator generator(Writer out) throws IOException {
    return JSON.createGenerator(out);
  }

  static void write(SourceSchema schema, ArrowReader batches, OutputStream out) throws IOException {
    JsonGenerator json = generator(new OutputStreamWriter(out, UTF_8));
    while (batches.loadNextBatch()) {
      VectorSchemaRoot batch = batches.getVectorSchemaRoot();
      for (int row = 0; row < batch.getRowCount(); row++) {
        writeObject(json, schema.columns(), batch.getFieldVectors(), row);
        json.writeRaw('\n');
      }
      json.flush();
    }
  }

  static void writeValue(JsonGenerator json, ColumnType type, ValueVector vector, int row)
      throws IOException {
    if (vector.isNull(row)) {
      json.writeNull();
      return;
    }
    ColumnType stored = type instanceof ColumnType.Extension it ? it.storage() : type;
    switch (vector.getMinorType()) {
      case BIT -> json.writeBoolean(((BitVector) vector).get(row) != 0);
      case TINYINT, SMALLINT, INT, BIGINT ->
          json.writeNumber(((BaseIntVector) vector).getValueAsLong(row));
      // Jackson writes NaN and the infinities as strings.
      case FLOAT2 -> json.writeNumber(((Float2Vector) vector).getValueAsFloat(row));
      case FLOAT4 -> json.writeNumber(((Float4Vector) vector).get(row));
      case FLOAT8 -> json.writeNumber(((Float8Vector) vector).get(row));
      case LIST ->
          writeArray(json, ((ColumnType.Array) stored).element(), (BaseListVector) vector, row);
      case FIXED_SIZE_LIST ->
          writeArray(
              json,
              ((ColumnType.Arrow) stored).children().get(0).type(),
              (BaseListVector) vector,
              row);
      case MAP -> writeMap(json, (ColumnType.Map) stored, (ListVector) vector, row);
      case STRUCT ->
          writeObject(
              json,
              ((ColumnType.Struct) stored).fields(),
              ((StructVector) vector).getChildrenFromFields(),
              row);
      default -> json.writeString(Scalars.text(type, vector, row));
    }
  }

  private static void writeObject(
      JsonGenerator json, List<Column> columns, List<FieldVector> vectors, int row)
      throws IOException {
    json.writeStartObject();
    for (int i = 0; i < columns.size(); i++) {
      json.writeFieldName(columns.get(i).name());
      writeValue(json, columns.get(i).type(), vectors.get(i), row);
    }
    json.writeEndObject();
  }

  private static void writeArray(
      JsonGenerator json, ColumnType element, BaseListVector list, int row) throws IOException {
    FieldVector elements = list.getChildrenFromFields().get(0);
    json.writeStartArray();
    for (int i = list.getElementStartIndex(row); i < list.getElementEndIndex(row); i++) {
      writeValue(json, element, elements, i);
    }
    json.writeEndArray();
  }

  /** Entries keep what an object would lose: the type of the keys, and a key that repeats. */
  private static void writeMap(JsonGenerator json, ColumnType.Map type, ListVector map, int row)
      throws IOException {
    var entry = List.of(Column.required("key", type.key()), Column.optional("value", type.value()));
    writeArray(json, new ColumnType.Struct(entry), map, row);
  }

  /** Also escapes the control characters that JSON allows, which terminals and editors act on. */
  private static final class Controls extends CharacterEscapes {
    private static final int DELETE = 0x7F;

    private final int[] codes = standardAsciiEscapesForJSON();

    Controls() {
      codes[DELETE] = ESCAPE_STANDARD;
    }

    @Override
    public int[] getEscapeCodesForAscii() {
      return codes;
    }

    @Override
    public @Nullable SerializableString getEscapeSequence(int unit) {
      return Text.isControl((char) unit) ? new SerializedString(Text.escape((char) unit)) : null;
    }
  }
}
