package dev.nativesource.worker.ipc;

import static dev.nativesource.worker.ipc.Messages.require;
import static java.util.Objects.requireNonNull;

import com.google.flatbuffers.FlatBufferBuilder;
import dev.nativesource.schema.ArrowFormats;
import dev.nativesource.spi.FieldChecks;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Type;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** The schema message. Decoding accepts only what the in-process backend could have produced. */
public final class Schemas {
  private static final int MAX_DEPTH = 100;

  /** Each real field takes bytes of its own, so this ends offsets that lead in a circle. */
  private int fieldsLeft;

  private Schemas(int fieldsLeft) {
    this.fieldsLeft = fieldsLeft;
  }

  public static byte[] encode(List<Field> fields) {
    var builder = new FlatBufferBuilder();
    var nextId = new AtomicLong();
    int[] columns = fields.stream().mapToInt(f -> numbered(f, nextId).getField(builder)).toArray();
    int vector = Schema.createFieldsVector(builder, columns);
    Schema.startSchema(builder);
    Schema.addFields(builder, vector);
    return Messages.finish(builder, MessageHeader.Schema, Schema.endSchema(builder), 0);
  }

  /** Numbers dictionaries in the order in which they are sent. */
  private static Field numbered(Field field, AtomicLong nextId) {
    List<Field> children = new ArrayList<>();
    field.getChildren().forEach(child -> children.add(numbered(child, nextId)));
    DictionaryEncoding encoding =
        field.getDictionary() == null
            ? null
            : new DictionaryEncoding(
                nextId.getAndIncrement(), false, field.getDictionary().getIndexType());
    return new Field(
        field.getName(),
        new FieldType(field.isNullable(), field.getType(), encoding, field.getMetadata()),
        children);
  }

  public static List<Field> decode(byte[] bytes) throws ProtocolException {
    try {
      Message message =
          Message.getRootAsMessage(ByteBuffer.wrap(bytes).position(Messages.PREFIX_BYTES));
      require(message.headerType() == MessageHeader.Schema, "another message than a schema");
      var schema = (Schema) requireNonNull(message.header(new Schema()));
      var decoder = new Schemas(bytes.length / Long.BYTES);
      List<Field> fields = new ArrayList<>();
      for (int i = 0; i < schema.fieldsLength(); i++) {
        fields.add(decoder.field(schema.fields(i), 0));
      }
      return fields;
    } catch (RuntimeException e) {
      throw new ProtocolException("a schema that cannot be decoded (" + e + ")");
    }
  }

  private Field field(org.apache.arrow.flatbuf.Field sent, int depth) throws ProtocolException {
    require(depth < MAX_DEPTH && fieldsLeft-- > 0, "a schema without end");
    List<Field> children = new ArrayList<>();
    for (int i = 0; i < sent.childrenLength(); i++) {
      children.add(field(sent.children(i), depth + 1));
    }
    ArrowType type = type(sent);
    String name = requireNonNull(sent.name());
    require(!ArrowFormats.format(type).isEmpty(), "a field of an impossible type");
    FieldChecks.checkChildren(type, children, name);
    DictionaryEncoding encoding = null;
    if (sent.dictionary() != null) {
      Int given = sent.dictionary().indexType();
      var indices = new ArrowType.Int(given.bitWidth(), given.isSigned());
      require(!ArrowFormats.format(indices).isEmpty(), "indices of an impossible type");
      encoding = new DictionaryEncoding(sent.dictionary().id(), false, indices);
    }
    Map<String, String> metadata = new HashMap<>();
    for (int i = 0; i < sent.customMetadataLength(); i++) {
      require(fieldsLeft-- > 0, "a schema without end");
      KeyValue entry = sent.customMetadata(i);
      metadata.put(requireNonNull(entry.key()), requireNonNull(entry.value()));
    }
    return new Field(name, new FieldType(sent.nullable(), type, encoding, metadata), children);
  }

  /** Arrow's own conversion refuses decimal32 and decimal64. */
  private static ArrowType type(org.apache.arrow.flatbuf.Field sent) {
    if (sent.typeType() != Type.Decimal) {
      return ArrowType.getTypeForField(sent);
    }
    var decimal = (Decimal) requireNonNull(sent.type(new Decimal()));
    return new ArrowType.Decimal(decimal.precision(), decimal.scale(), decimal.bitWidth());
  }
}
