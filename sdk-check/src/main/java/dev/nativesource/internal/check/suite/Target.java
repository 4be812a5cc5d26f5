package dev.nativesource.internal.check.suite;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.SourceLibrary;
import dev.nativesource.internal.packaging.PackageFile;
import dev.nativesource.schema.SourceSchema;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What to check, in a form that can be sent to a worker. Its option keys are in lower case. */
public record Target(
    String name,
    String file,
    SourceLibrary.Form form,
    String extractionDirectory,
    Map<String, String> options,
    @Nullable SourceSchema schema,
    @Nullable Map<String, String> scratch,
    int sampleRows)
    implements Serializable {
  public Target(
      SourceLibrary library,
      Path extractionDirectory,
      Map<String, String> options,
      @Nullable SourceSchema schema,
      @Nullable Map<String, String> scratch,
      int sampleRows) {
    this(
        library.name(),
        library.file().toString(),
        library.form(),
        extractionDirectory.toString(),
        options,
        schema,
        scratch,
        sampleRows);
  }

  /** Returns the shared library, after extracting it from a package. */
  Path sharedLibrary() {
    var found = new SourceLibrary(name, Path.of(file), form);
    return form == SourceLibrary.Form.LIBRARY
        ? found.file()
        : PackageFile.read(found.file())
            .extract(Path.of(extractionDirectory), found.sha256())
            .library();
  }

  /** Returns a discovery that finds just this library. */
  Discovery discovery() {
    return form == SourceLibrary.Form.LIBRARY
        ? Discovery.ofLibrary(Path.of(file))
        : Discovery.standard()
            .withClassLoaders(List.of())
            .withPackages(List.of(Path.of(file)))
            .withExtractionDirectory(Path.of(extractionDirectory));
  }

  /** Options can be secrets. */
  @Override
  public String toString() {
    return "Target[" + name + "]";
  }
}
