package dev.nativesource.discovery;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The class {@code NAME.DefaultSource}, which Spark loads for a format that none of its own sources
 * has.
 *
 * <p>A package jar holds one for each of its names. Unlike a registered service, it cannot collide
 * with another source, and it does no harm on a class path that lacks Spark or our adapter.
 */
public enum SparkEntryClass {
  /** Spark reads and writes the source through Data Source V2. */
  TABLE("dev/nativesource/spark/NamedSource"),
  /** Spark lists, splits and commits files, and the source decodes and encodes each. */
  FILE_FORMAT("dev/nativesource/spark/file/NativeFileFormat");

  private static final Pattern NAME = Pattern.compile("[\\w-]{1,200}");

  /**
   * Spark has its own advice for the first three when their modules are missing. The JVM owns the
   * last.
   */
  private static final Set<String> RESERVED = Set.of("avro", "hive", "kafka", "java");

  private final String superclass;

  SparkEntryClass(String superclass) {
    this.superclass = superclass;
  }

  public static boolean isPossible(String source) {
    return NAME.matcher(source).matches() && !RESERVED.contains(source.toLowerCase(Locale.ROOT));
  }

  public static String resourceName(String source) {
    return source + "/DefaultSource.class";
  }

  /** Returns the class file: a public subclass with nothing but a constructor. */
  public byte[] bytes(String source) {
    var bytes = new ByteArrayOutputStream();
    try (var out = new DataOutputStream(bytes)) {
      out.writeInt(0xCAFEBABE);
      shorts(out, 0, 61, 10); // Java 17, and nine constants:
      for (String text : List.of(source + "/DefaultSource", superclass, "<init>", "()V", "Code")) {
        out.writeByte(1); // 1 to 5: those texts
        out.writeUTF(text);
      }
      out.write(new byte[] {7, 0, 1, 7, 0, 2}); // 6 and 7: this class and its superclass
      out.write(
          new byte[] {12, 0, 3, 0, 4, 10, 0, 7, 0, 8}); // 8 and 9: the superclass's constructor
      shorts(out, 0x31, 6, 7, 0, 0, 1); // Public and final; no interfaces, no fields, one method
      shorts(out, 1, 3, 4, 1, 5); // A public constructor with code
      out.writeInt(17);
      shorts(out, 1, 1, 0, 5); // Its stack, its locals and its length
      out.write(
          new byte[] {0x2a, (byte) 0xb7, 0, 9, (byte) 0xb1}); // aload_0, invokespecial, return
      shorts(out, 0, 0, 0); // No handlers, and no more attributes
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static void shorts(DataOutputStream out, int... values) throws IOException {
    for (int value : values) {
      out.writeShort(value);
    }
  }
}
