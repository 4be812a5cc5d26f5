package dev.nativesource.internal.write;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.Bitmaps;
import dev.nativesource.spi.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseVariableWidthViewVector;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.complex.RunEndEncodedVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Describes the caller's vectors as arrays, which borrow their buffers. */
public final class VectorArrays {
  private final DictionaryProvider dictionaries;
  private final BatchMemory memory;

  VectorArrays(DictionaryProvider dictionaries, BatchMemory memory) {
    this.dictionaries = dictionaries;
    this.memory = memory;
  }

  /**
   * Returns a vector's field as a {@link BatchStream} describes it: with the type of its values.
   */
  public static Field encoding(Field field, DictionaryProvider dictionaries) {
    Field values = field.getDictionary() == null ? field : valuesOf(field, dictionaries).getField();
    ArrowType type =
        values.getType() instanceof ArrowType.ExtensionType extension
            ? extension.storageType()
            : values.getType();
    return new Field(
        Objects.requireNonNullElse(field.getName(), ""),
        new FieldType(field.isNullable(), type, field.getDictionary()),
        values.getChildren().stream().map(child -> encoding(child, dictionaries)).toList());
  }

  private static FieldVector valuesOf(Field field, DictionaryProvider dictionaries) {
    Dictionary dictionary = dictionaries.lookup(field.getDictionary().getId());
    if (dictionary == null) {
      throw new Fault(
          ErrorCode.INVALID_ARGUMENT,
          "column " + field.getName() + " is dictionary-encoded, but its dictionary was not given");
    }
    return dictionary.getVector();
  }

  ArrayData column(FieldVector vector, int rowCount) {
    if (vector.getValueCount() != rowCount) {
      throw Fault.inColumn(
          vector.getName(),
          "the root's row count of " + rowCount,
          vector.getValueCount() + " values");
    }
    return array(vector, vector.getName());
  }

  private ArrayData array(FieldVector vector, String column) {
    if (vector instanceof ExtensionTypeVector<?> extension) {
      return array(extension.getUnderlyingVector(), column);
    }
    int length = vector.getValueCount();
    if (vector instanceof NullVector) {
      return ArrayData.nulls(length);
    }
    List<ArrayData> children =
        vector.getChildrenFromFields().stream().map(child -> array(child, column)).toList();
    if (vector instanceof RunEndEncodedVector) {
      return new ArrayData(length, 0, null, List.of(), children, null);
    }
    long needed =
        vector instanceof StructVector
            ? length
            : vector.getField().getType() instanceof ArrowType.FixedSizeList list
                ? (long) length * list.getListSize()
                : 0;
    for (ArrayData child : children) {
      if (child.length() < needed) {
        throw Fault.inColumn(column, "a child of at least " + needed + " values", child.length());
      }
    }
    List<ArrowBuf> all = vector.getFieldBuffers();
    List<ArrowBuf> buffers = new ArrayList<>(all.size());
    for (ArrowBuf buffer : all) {
      boolean viewData = vector instanceof BaseVariableWidthViewVector && buffers.size() > 1;
      buffers.add(viewData ? buffer : used(buffer, length, column));
    }
    ArrowBuf validity = buffers.remove(0);
    int nullCount = Bitmaps.countClear(validity.memoryAddress(), length);
    Field field = vector.getField();
    ArrayData dictionary =
        field.getDictionary() == null ? null : array(valuesOf(field, dictionaries), column);
    return new ArrayData(
        length, nullCount, nullCount == 0 ? null : validity, buffers, children, dictionary);
  }

  /** Returns the part of a buffer that its vector has marked as written. */
  private ArrowBuf used(ArrowBuf buffer, int length, String column) {
    if (length == 0) {
      // An empty vector may have no buffers at all, but its array still needs its one offset.
      return memory.allocateZeros(Long.BYTES);
    }
    if (buffer.writerIndex() > buffer.capacity()) {
      throw Fault.inColumn(
          column, "a buffer of " + buffer.writerIndex() + " bytes", buffer.capacity());
    }
    return buffer.slice(0, buffer.writerIndex());
  }
}
