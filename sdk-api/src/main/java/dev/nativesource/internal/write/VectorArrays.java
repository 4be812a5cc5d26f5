package dev.nativesource.internal.write;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.ArrayChecks;
import dev.nativesource.spi.ArrayChecks.Fit;
import dev.nativesource.spi.ArrayData;
import dev.nativesource.spi.BatchMemory;
import dev.nativesource.spi.BatchStream;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.ExtensionTypeVector;
import org.apache.arrow.vector.FieldVector;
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

  ArrayData column(FieldVector vector, Layout layout, int rowCount) {
    if (vector.getValueCount() != rowCount) {
      throw Fault.inColumn(
          vector.getName(),
          "the root's row count of " + rowCount,
          vector.getValueCount() + " values");
    }
    return array(vector, layout);
  }

  private ArrayData array(FieldVector vector, Layout layout) {
    if (vector instanceof ExtensionTypeVector<?> extension) {
      return array(extension.getUnderlyingVector(), layout);
    }
    int length = vector.getValueCount();
    if (layout.shape() == Layout.Shape.NULL) {
      return ArrayData.nulls(length);
    }
    List<FieldVector> inside = vector.getChildrenFromFields();
    List<ArrayData> children = new ArrayList<>(inside.size());
    for (Layout child : layout.children()) {
      children.add(array(inside.get(children.size()), child));
    }
    List<ArrowBuf> buffers = new ArrayList<>();
    ArrowBuf validity = null;
    int nullCount = 0;
    if (layout.shape() != Layout.Shape.RUN_ENDS) {
      for (ArrowBuf buffer : vector.getFieldBuffers()) {
        boolean viewData = layout.shape() == Layout.Shape.BYTE_VIEWS && buffers.size() > 1;
        buffers.add(viewData ? buffer : used(buffer, length));
      }
      validity = buffers.remove(0);
      nullCount = ArrayChecks.countNulls(layout, validity, length, Fit.AT_LEAST);
    }
    ArrayData dictionary =
        layout.dictionary() == null
            ? null
            : array(valuesOf(vector.getField(), dictionaries), layout.dictionary());
    var array =
        new ArrayData(
            length, nullCount, nullCount == 0 ? null : validity, buffers, children, dictionary);
    ArrayChecks.checkSizes(layout, array, Fit.AT_LEAST);
    return array;
  }

  /** Returns the part of a buffer that its vector has marked as written. */
  private ArrowBuf used(ArrowBuf buffer, int length) {
    // An empty vector may have no buffers at all, but its array still needs its one offset.
    return length == 0
        ? memory.allocateZeros(Long.BYTES)
        : buffer.slice(0, Math.min(buffer.writerIndex(), buffer.capacity()));
  }
}
