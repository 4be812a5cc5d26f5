package dev.nativesource.internal.decode;

import dev.nativesource.schema.Column;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.Fault;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/** Gives a column the type and the nullability that were declared for it. Immutable. */
public final class ColumnDecoder {
  private final Field field;
  private final Decoder decoder;
  private final NullCheck nullCheck;

  private ColumnDecoder(Field field, Decoder decoder, Column declared) {
    this.field = field;
    this.decoder = decoder;
    this.nullCheck = new NullCheck(declared, declared.name());
  }

  /** Decodes from this field, and fails if it cannot hold the declared type. */
  public static ColumnDecoder of(Column declared, Field sent) {
    return new ColumnDecoder(
        declared.toArrow(), Decoders.of(declared, sent, declared.name()), declared);
  }

  /**
   * Like {@link #of}, but strings and binaries stay views or dictionaries. It serves only {@link
   * #all}.
   */
  public static ColumnDecoder keepingEncoding(Column declared, Field sent, long dictionaryId) {
    ColumnDecoder plain = of(declared, sent);
    if (plain.decoder instanceof DictionaryDecoder dictionary
        && dictionary.values() instanceof BytesDecoder) {
      var encoding =
          new DictionaryEncoding(dictionaryId, false, new ArrowType.Int(Integer.SIZE, true));
      var type =
          new FieldType(
              declared.nullable(), plain.field.getType(), encoding, plain.field.getMetadata());
      return new ColumnDecoder(
          new Field(declared.name(), type, null), dictionary.keeping(), declared);
    }
    if (plain.decoder instanceof BytesDecoder bytes && bytes.hasViews()) {
      var type =
          new FieldType(declared.nullable(), sent.getType(), null, plain.field.getMetadata());
      return new ColumnDecoder(new Field(declared.name(), type, null), bytes.keeping(), declared);
    }
    return plain;
  }

  /** Fails unless the fields have the declared names, in order. */
  public static void checkNames(List<Column> declared, List<Field> sent, String path) {
    for (int i = 0; i < Math.max(declared.size(), sent.size()); i++) {
      String expected =
          i < declared.size() ? "column " + declared.get(i).name() : "no more columns";
      String found = i < sent.size() ? "column " + sent.get(i).getName() : "no more columns";
      if (!expected.equals(found)) {
        throw Fault.inColumn(path, expected + " at position " + i, found);
      }
    }
  }

  /** Returns the field of the decoded arrays, as a {@link BatchStream} would describe it. */
  public Field field() {
    return field;
  }

  /** Decodes an array. One that is already plain comes back as it is. */
  public ArrayData all(ArrayData data, BatchMemory memory) {
    return nullCheck.check(decoder.all(data, memory));
  }

  /** Decodes some rows of an array into new buffers. */
  public ArrayData take(ArrayData data, int[] rows, BatchMemory memory) {
    return nullCheck.check(decoder.take(data, rows, memory));
  }

  /** Decodes these rows, or all of them for null, and checks every value of the result. */
  public ArrayData checked(ArrayData data, int @Nullable [] rows, BatchMemory memory) {
    ArrayData plain = rows == null ? all(data, memory) : take(data, rows, memory);
    FullChecks.check(field, plain);
    return plain;
  }
}
