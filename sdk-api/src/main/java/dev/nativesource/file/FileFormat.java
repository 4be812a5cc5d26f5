package dev.nativesource.file;

import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.SourceSchema;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A source's way with single files. It owns nothing, and works until its source is closed.
 * Thread-safe.
 */
public interface FileFormat {
  /** Returns whether a file may be read in several ranges. */
  boolean isSplittable();

  /** Returns how the names of written files should end, such as {@code .snappy.parquet}. */
  String fileExtension();

  /**
   * Returns the options that Spark's settings supply when the user does not, each with the name of
   * its setting.
   */
  Map<String, String> sparkSettings();

  /** Returns the columns of these files, or nothing if the user must give a schema. */
  Optional<SourceSchema> inferSchema(List<Path> files);

  /**
   * Does the same for locations or local paths. A location needs {@link
   * dev.nativesource.Capability#HOST_FILES}.
   */
  Optional<SourceSchema> inferSchemaAt(List<String> locations);

  /**
   * Prepares to read exactly these columns from any file.
   *
   * @param hints predicates over those columns, with which the library may skip rows. The caller
   *     still applies them.
   */
  FileReaderFactory readerFactory(SourceSchema schema, List<Predicate> hints);

  /** Prepares to write files with these columns. */
  FileWriterFactory writerFactory(SourceSchema schema);
}
