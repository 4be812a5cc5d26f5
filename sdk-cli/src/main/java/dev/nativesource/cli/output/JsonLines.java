package dev.nativesource.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.nativesource.cli.terminal.Text;
import dev.nativesource.value.ValueReader;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.BaseListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;

/** Writes each row as a JSON object on its own line. */
final class JsonLines {
  private static final JsonFactory JSON =
      new JsonFactoryBuilder().rootValueSeparator("").characterEscapes(new Controls()).build();

  /** Writes the value that a vector has in a row. */
  interface Value {
    void write(JsonGenerator json, int row) throws IOException;
  }

  private JsonLines() {}

  static JsonGenerator generator(Writer out) throws IOException {
    return JSON.createGenerator(out);
  }

  static void write(ArrowReader batches, OutputStream out) throws IOException {
    JsonGenerator json = generator(new OutputStreamWriter(out, UTF_8));
    while (batches.loadNextBatch()) {
      VectorSchemaRoot batch = batches.getVectorSchemaRoot();
      Value object = object(batch.getFieldVectors());
      for (int row = 0; row < batch.getRowCount(); row++) {
        object.write(json, row);
        json.writeRaw('\n');
      }
      json.flush();
    }
  }

  static Value value(ValueVector vector) {
    Value present = present(vector);
    return (json, row) -> {
      if (vector.isNull(row)) {
        json.writeNull();
      } else {
        present.write(json, row);
      }
    };
  }

  private static Value present(ValueVector vector) {
    // A map is a list of entries, which keep the type of the keys and a key that repeats.
    if (vector instanceof BaseListVector list) {
      return array(list);
    }
    if (vector instanceof StructVector struct) {
      return object(struct.getChildrenFromFields());
    }
    ValueReader values = ValueReader.of(vector);
    return switch (vector.getMinorType()) {
      case BIT -> (json, row) -> json.writeBoolean(values.getBoolean(row));
      case TINYINT, SMALLINT, INT, BIGINT -> (json, row) -> json.writeNumber(values.getLong(row));
      // Jackson writes NaN and the infinities as strings.
      case FLOAT2, FLOAT4 -> (json, row) -> json.writeNumber(values.getFloat(row));
      case FLOAT8 -> (json, row) -> json.writeNumber(values.getDouble(row));
      default -> {
        IntFunction<String> text = Scalars.text(vector);
        yield (json, row) -> json.writeString(text.apply(row));
      }
    };
  }

  private static Value object(List<FieldVector> vectors) {
    String[] names = vectors.stream().map(FieldVector::getName).toArray(String[]::new);
    Value[] fields = vectors.stream().map(JsonLines::value).toArray(Value[]::new);
    return (json, row) -> {
      json.writeStartObject();
      for (int i = 0; i < fields.length; i++) {
        json.writeFieldName(names[i]);
        fields[i].write(json, row);
      }
      json.writeEndObject();
    };
  }

  private static Value array(BaseListVector list) {
    Value element = value(list.getChildrenFromFields().get(0));
    return (json, row) -> {
      json.writeStartArray();
      for (int i = list.getElementStartIndex(row); i < list.getElementEndIndex(row); i++) {
        element.write(json, i);
      }
      json.writeEndArray();
    };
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
