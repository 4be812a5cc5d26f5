package dev.nativesource.spark.vector;

import dev.nativesource.spark.version.NewerTypes;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthViewVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeNanoVector;
import org.apache.arrow.vector.TimeStampNanoTZVector;
import org.apache.arrow.vector.TimeStampNanoVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CalendarIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;

/** Chooses the view of an Arrow vector. */
public final class ColumnVectors {
  private ColumnVectors() {}

  /** Returns what lies behind a column, if it is one of these views. */
  public static Optional<ArrowColumn> unwrap(ColumnVector column) {
    return column instanceof View view ? Optional.of(view.arrow()) : Optional.empty();
  }

  /** Returns a view of the batch that a vector holds now. It owns nothing, and copies nothing. */
  public static ColumnVector of(
      DataType type, FieldVector vector, DictionaryProvider dictionaries) {
    return of(vector.getName(), type, vector, dictionaries);
  }

  private static View child(
      String parent, DataType type, FieldVector vector, DictionaryProvider dictionaries) {
    return of(parent + "." + vector.getName(), type, vector, dictionaries);
  }

  private static View of(
      String path, DataType type, FieldVector vector, DictionaryProvider dictionaries) {
    if (NewerTypes.isShape(type)) {
      return new SpatialView(
          path, type, vector, of(path, DataTypes.BinaryType, vector, dictionaries));
    }
    DictionaryEncoding encoding = vector.getField().getDictionary();
    if (encoding != null) {
      return new BytesView.Dictionary(
          path, type, vector, dictionaries.lookup(encoding.getId()).getVector());
    }
    if (vector instanceof BaseVariableWidthVector) {
      return new BytesView.Offsets(path, type, vector);
    }
    if (vector instanceof BaseVariableWidthViewVector views) {
      return new BytesView.Views(path, type, views);
    }
    List<FieldVector> children = vector.getChildrenFromFields();
    if (type instanceof ArrayType array) {
      return new NestedView(
          path, type, vector, child(path, array.elementType(), children.get(0), dictionaries));
    }
    if (type instanceof MapType map) {
      List<FieldVector> entries = children.get(0).getChildrenFromFields();
      return new NestedView(
          path,
          type,
          vector,
          child(path, map.keyType(), entries.get(0), dictionaries),
          child(path, map.valueType(), entries.get(1), dictionaries));
    }
    if (type instanceof StructType struct) {
      var fields = new View[children.size()];
      Arrays.setAll(
          fields, i -> child(path, struct.fields()[i].dataType(), children.get(i), dictionaries));
      return new NestedView(path, type, vector, fields);
    }
    if (NewerTypes.isVariant(type)) {
      // Arrow has the metadata first, and Spark the value.
      return new NestedView(
          path,
          type,
          vector,
          child(path, DataTypes.BinaryType, children.get(1), dictionaries),
          child(path, DataTypes.BinaryType, children.get(0), dictionaries));
    }
    if (type instanceof CalendarIntervalType) {
      return new IntervalView(path, type, vector);
    }
    if (vector instanceof TimeMicroVector || vector instanceof TimeNanoVector) {
      return new TimeView(path, type, vector);
    }
    if (vector instanceof TimeStampNanoVector || vector instanceof TimeStampNanoTZVector) {
      return new NanosecondsView(path, type, vector);
    }
    return vector instanceof NullVector
        ? new View.Nulls(path, type, vector)
        : new FixedWidthView(path, type, vector);
  }
}
