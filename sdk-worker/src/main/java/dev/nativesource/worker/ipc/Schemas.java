package dev.nativesource.worker.ipc;

import static dev.nativesource.worker.ipc.Messages.require;
import static java.util.Objects.requireNonNull;

import com.google.flatbuffers.FlatBufferBuilder;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Int;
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
  private static final Set<Integer> INTEGER_BITS = Set.of(8, 16, 32, 64);
  private static final Set<Integer> DECIMAL_BITS = Set.of(32, 64, 128, 256);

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
        field.getName(), new FieldType(field.isNullable(), field.getType(), encoding), children);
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
    require(isSound(type, children), "a field of an impossible type");
    DictionaryEncoding encoding = null;
    if (sent.dictionary() != null) {
      Int indices = sent.dictionary().indexType();
      require(INTEGER_BITS.contains(indices.bitWidth()), "indices of an impossible type");
      encoding =
          new DictionaryEncoding(
              sent.dictionary().id(),
              false,
              new ArrowType.Int(indices.bitWidth(), indices.isSigned()));
    }
    return new Field(
        requireNonNull(sent.name()), new FieldType(sent.nullable(), type, encoding), children);
  }

  /** Arrow's own conversion refuses decimal32 and decimal64. */
  private static ArrowType type(org.apache.arrow.flatbuf.Field sent) {
    if (sent.typeType() != Type.Decimal) {
      return ArrowType.getTypeForField(sent);
    }
    var decimal = (Decimal) requireNonNull(sent.type(new Decimal()));
    return new ArrowType.Decimal(decimal.precision(), decimal.scale(), decimal.bitWidth());
  }

  private static boolean isSound(ArrowType type, List<Field> children) {
    return switch (type.getTypeID()) {
      case Struct -> true;
      case List, LargeList, ListView, LargeListView, Map -> children.size() == 1;
      case FixedSizeList ->
          children.size() == 1 && ((ArrowType.FixedSizeList) type).getListSize() >= 0;
      case RunEndEncoded ->
          children.size() == 2
              && children.get(0).getType() instanceof ArrowType.Int
              && children.get(0).getDictionary() == null;
      default -> children.isEmpty() && isSoundLeaf(type);
    };
  }

  private static boolean isSoundLeaf(ArrowType type) {
    return switch (type.getTypeID()) {
      case Int -> INTEGER_BITS.contains(((ArrowType.Int) type).getBitWidth());
      case FixedSizeBinary -> ((ArrowType.FixedSizeBinary) type).getByteWidth() >= 0;
      case Decimal -> {
        var decimal = (ArrowType.Decimal) type;
        yield DECIMAL_BITS.contains(decimal.getBitWidth())
            && decimal.getPrecision() >= 0
            && decimal.getPrecision() < 100
            && Math.abs((long) decimal.getScale()) < 1000;
      }
      case Null, Bool, FloatingPoint, Date, Timestamp, Duration, Interval -> true;
      case Utf8, LargeUtf8, Utf8View, Binary, LargeBinary, BinaryView -> true;
      default -> false;
    };
  }
}
