package dev.nativesource.testlibrary;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** An {@code ArrowArray} with its {@code ArrowSchema}, field by field. Nothing is checked. */
public final class RawArray {
  private static final int NULLABLE = 2;

  private String format;
  private String name = "";
  private int flags = NULLABLE;
  private long length;
  private long nullCount;
  private long offset;
  private int misalignment;
  private boolean recordsAddresses;
  private final List<byte[]> buffers;
  private final List<RawArray> children = new ArrayList<>();
  private RawArray dictionary;
  private String arrayWords = "";
  private String schemaWords = "";

  /** A null buffer is sent as a NULL pointer. */
  public RawArray(String format, long length, byte[]... buffers) {
    this.format = format;
    this.length = length;
    this.buffers = new ArrayList<>(Arrays.asList(buffers));
  }

  public RawArray format(String format) {
    this.format = format;
    return this;
  }

  public RawArray named(String name) {
    this.name = name;
    return this;
  }

  /** Clears the schema's nullable flag. */
  public RawArray required() {
    flags &= ~NULLABLE;
    return this;
  }

  public long length() {
    return length;
  }

  public RawArray length(long length) {
    this.length = length;
    return this;
  }

  public RawArray nullCount(long nullCount) {
    this.nullCount = nullCount;
    return this;
  }

  public RawArray offset(long offset) {
    this.offset = offset;
    return this;
  }

  /** Sets the offset and the length, and leaves any nulls for the host to count. */
  public RawArray slice(long offset, long length) {
    return offset(offset).length(length).nullCount(nullCount == 0 ? 0 : -1);
  }

  /** Sets the validity buffer and the null count. */
  public RawArray nullsAt(int... rows) {
    var valid = new BitSet();
    valid.set(0, (int) length);
    Arrays.stream(rows).forEach(valid::clear);
    byte[] bitmap = Arrays.copyOf(valid.toByteArray(), (int) (length + 7) / 8);
    return buffer(0, bitmap).nullCount(rows.length);
  }

  /** Returns the null count that a slice has. */
  public long nullsBetween(int start, int end) {
    if (nullCount == 0) {
      return 0;
    }
    int valid =
        buffers.isEmpty() ? 0 : BitSet.valueOf(buffers.get(0)).get(start, end).cardinality();
    return (long) end - start - valid;
  }

  /** Replaces a buffer, or adds one after the last. */
  public RawArray buffer(int index, byte[] bytes) {
    if (index == buffers.size()) {
      buffers.add(bytes);
    } else {
      buffers.set(index, bytes);
    }
    return this;
  }

  /** Starts each buffer this many bytes past a multiple of 64. */
  public RawArray misaligned(int bytes) {
    misalignment = bytes;
    return this;
  }

  /** Has the library put the address of each buffer that is not NULL in its journal. */
  public RawArray recordingAddresses() {
    recordsAddresses = true;
    return this;
  }

  public RawArray children(RawArray... children) {
    this.children.addAll(List.of(children));
    return this;
  }

  public RawArray child(int index) {
    return children.get(index);
  }

  public RawArray dictionary(RawArray values) {
    dictionary = values;
    return this;
  }

  /** Appends words to the script of the array, such as {@code n_buffers 7}. */
  public RawArray inArray(String words) {
    arrayWords += " " + words;
    return this;
  }

  /** Appends words to the script of the schema, such as {@code null_child}. */
  public RawArray inSchema(String words) {
    schemaWords += " " + words;
    return this;
  }

  public String schemaScript() {
    var script = new StringBuilder();
    script.append(Commands.text(format)).append(' ').append(Commands.text(name));
    script.append(' ').append(flags);
    children.forEach(child -> script.append(" child ").append(child.schemaScript()));
    if (dictionary != null) {
      script.append(" dictionary ").append(dictionary.schemaScript());
    }
    return script.append(schemaWords).append(" end").toString();
  }

  public String arrayScript() {
    var script = new StringBuilder();
    script.append(length).append(' ').append(nullCount).append(' ').append(offset);
    for (byte[] buffer : buffers) {
      script.append(" buffer ").append(misalignment).append(' ').append(Commands.bytes(buffer));
      script.append(recordsAddresses && buffer != null ? " record_address" : "");
    }
    children.forEach(child -> script.append(" child ").append(child.arrayScript()));
    if (dictionary != null) {
      script.append(" dictionary ").append(dictionary.arrayScript());
    }
    return script.append(arrayWords).append(" end").toString();
  }

  /** Returns the formats of the tree, with each offset that is not zero. */
  @Override
  public String toString() {
    return format
        + (offset == 0 ? "" : "@" + offset)
        + (children.isEmpty() ? "" : children.toString())
        + (dictionary == null ? "" : "{" + dictionary + "}");
  }
}
