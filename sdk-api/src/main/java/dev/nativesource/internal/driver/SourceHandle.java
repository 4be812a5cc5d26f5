package dev.nativesource.internal.driver;

import dev.nativesource.Capability;
import dev.nativesource.internal.protobuf.ByteString;
import dev.nativesource.metric.Metric;
import dev.nativesource.predicate.Predicate;
import dev.nativesource.schema.SourceSchema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A source with its options. It knows its declarations without a call into the library. */
public interface SourceHandle extends Handle {
  Set<Capability> capabilities();

  List<Metric> metrics();

  /** Returns the keys of the secret options, given or not, in lower case. */
  Set<String> secretOptions();

  /** Needs a source that declares a catalog, as the next two do. */
  List<List<String>> namespaces();

  List<String> tables(List<String> namespace);

  /** Returns the options to add to the catalog's, or nothing if there is no such table. */
  Optional<Map<String, String>> findTable(List<String> namespace, String name);

  /** Means something only for a source that reads or writes single files. */
  FileDeclarations files();

  /** Returns nothing if the user must give the columns. */
  Optional<SourceSchema> inferSchema();

  /** Takes absolute paths or locations. */
  Optional<SourceSchema> inferFileSchema(List<String> files);

  /** Returns the state of partitions that are each a range of a file. */
  ByteString planFileReads(SourceSchema schema, List<Predicate> hints);

  /** Returns the state of data writers that each write one file. */
  ByteString planFileWrites(SourceSchema schema);

  /** What a file format says of itself. */
  record FileDeclarations(
      boolean splittable, String extension, Map<String, String> sparkSettings) {}
}
