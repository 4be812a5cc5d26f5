package dev.nativesource.ffm;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.ffm.CStructs.ArrowSchema;
import dev.nativesource.schema.ArrowFormats;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.FieldChecks;
import dev.nativesource.spi.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/**
 * Reads an {@code ArrowSchema}. Arrow's own importer has no decimal32 or decimal64, and needs JNI.
 * It leaves metadata out, because the negotiated schema says what the columns mean.
 */
final class SchemaImporter {
  /** A level of the contract can take three here: a run, a map and its entries. */
  private static final int MAX_DEPTH = 3 * SourceSchema.MAX_DEPTH + 3;

  private static final int MAX_FIELDS = 1 << 22;

  private int fields;

  private SchemaImporter() {}

  /** Returns the struct whose children are the columns. The caller releases the C struct. */
  static Field importSchema(long schema) {
    Field root = new SchemaImporter().field(schema, "", 0);
    if (!(root.getType() instanceof ArrowType.Struct) || root.getDictionary() != null) {
      throw Fault.inColumn("", "a struct of columns", root.getType());
    }
    return root;
  }

  private Field field(long schema, String parent, int depth) {
    if (schema == 0 || Native.getLong(schema + ArrowSchema.RELEASE) == 0) {
      throw Fault.inColumn(parent, "a schema", schema == 0 ? "NULL" : "one that is released");
    }
    if (depth > MAX_DEPTH || ++fields > MAX_FIELDS) {
      throw new Fault(
          ErrorCode.LIMIT_EXCEEDED,
          "the schema of its stream is past the limits of nesting or size");
    }
    String name =
        Objects.requireNonNullElse(Native.string(Native.getLong(schema + ArrowSchema.NAME)), "");
    String path = depth == 0 ? "" : Layout.childPath(parent, name);
    boolean nullable =
        (Native.getLong(schema + ArrowSchema.FLAGS) & ArrowSchema.FLAG_NULLABLE) != 0;
    ArrowType type = type(Native.string(Native.getLong(schema + ArrowSchema.FORMAT)), path);
    long dictionary = Native.getLong(schema + ArrowSchema.DICTIONARY);
    if (dictionary == 0) {
      return new Field(
          name, new FieldType(nullable, type, null), children(schema, type, path, depth));
    }
    Field values = field(dictionary, path, depth + 1);
    if (!(type instanceof ArrowType.Int indices) || values.getDictionary() != null) {
      throw Fault.inColumn(
          path, "integer indices into a dictionary of values", type + " into " + values);
    }
    var encoding = new DictionaryEncoding(fields, false, indices);
    return new Field(
        name, new FieldType(nullable, values.getType(), encoding), values.getChildren());
  }

  private static ArrowType type(@Nullable String format, String path) {
    if (format == null) {
      throw Fault.inColumn(path, "a format string", "NULL");
    }
    return ArrowFormats.parse(format)
        .orElseThrow(
            () -> Fault.inColumn(path, "the format of a type in the contract", '"' + format + '"'));
  }

  private List<Field> children(long schema, ArrowType type, String path, int depth) {
    long count = Native.getLong(schema + ArrowSchema.N_CHILDREN);
    FieldChecks.checkChildCount(type, count, path);
    long pointers = Native.getLong(schema + ArrowSchema.CHILDREN);
    if (count > 0 && pointers == 0) {
      throw Fault.inColumn(path, count + " children in the schema", "NULL");
    }
    List<Field> children = new ArrayList<>();
    for (long i = 0; i < count; i++) {
      children.add(field(Native.pointerAt(pointers, i), path, depth + 1));
    }
    FieldChecks.checkChildren(type, children, path);
    return children;
  }
}
