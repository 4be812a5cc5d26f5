package dev.nativesource.discovery;

import static java.util.Objects.requireNonNull;

import dev.nativesource.internal.packaging.Digests;
import dev.nativesource.internal.packaging.Manifest;
import dev.nativesource.internal.packaging.PackageFile;
import dev.nativesource.internal.packaging.Platforms;
import dev.nativesource.spi.Fault;
import dev.nativesource.spi.LibraryHeader;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.module.ModuleDescriptor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Builds a package. The same names and files always give the same bytes. Not thread-safe. */
public final class PackageWriter {
  /** A local time, so that the zone of the machine does not show in the bytes. */
  private static final LocalDateTime TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

  private final List<String> names;
  private final Set<String> fileFormats = new TreeSet<>();
  private final Map<String, String> libraries = new TreeMap<>();
  private final Map<String, Path> files = new TreeMap<>();

  /** Starts a package for a library that has these sources. */
  public PackageWriter(List<String> names) {
    for (String name : names) {
      if (!Manifest.isPortableName(name)) {
        throw new IllegalArgumentException(
            "A source's name has only letters, digits, underscores and hyphens, unlike " + name);
      }
    }
    this.names = names.stream().distinct().sorted().toList();
  }

  /** Returns this machine's platform, such as {@code linux-x86_64}. */
  public static String currentPlatform() {
    return Platforms.CURRENT;
  }

  /** Has Spark use one of the sources as a file format, in place of a Data Source V2 table. */
  public PackageWriter addFileFormat(String name) {
    List<String> meant = names.stream().filter(name::equalsIgnoreCase).toList();
    if (meant.isEmpty()) {
      throw new IllegalArgumentException(
          "The file format " + name + " is not among the package's sources " + names);
    }
    fileFormats.addAll(meant);
    return this;
  }

  /**
   * Adds a file for a platform. The first is the source's library. Later ones are the shared
   * libraries that it needs, and are extracted beside it under their own names.
   *
   * @throws IllegalArgumentException unless the file is a whole shared library for that platform
   */
  public PackageWriter add(String platform, Path file) {
    if (!Platforms.ALL.contains(platform)) {
      throw new IllegalArgumentException(
          "There is no platform " + platform + ". Use one of " + String.join(", ", Platforms.ALL));
    }
    if (!Files.isRegularFile(file)) {
      throw new IllegalArgumentException("There is no library file " + file);
    }
    checkHeader(platform, file);
    String entry = platform + "/" + file.getFileName();
    if (libraries.putIfAbsent(platform, entry) != null && !PackageFile.isSharedLibrary(entry)) {
      throw new IllegalArgumentException(file + " is not named like a shared library");
    }
    if (files.putIfAbsent(entry, file) != null) {
      throw new IllegalArgumentException(
          "Two files for " + platform + " are named " + file.getFileName());
    }
    return this;
  }

  private static void checkHeader(String platform, Path file) {
    LibraryHeader header;
    try {
      header =
          LibraryHeader.read(file)
              .orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          file + " is not a shared library: it has no ELF, Mach-O or PE header"));
    } catch (Fault damaged) {
      throw new IllegalArgumentException(damaged.reason(), damaged);
    }
    if (!header.isSharedLibrary()) {
      throw new IllegalArgumentException(
          file + " is not a shared library, but an executable or an object file");
    }
    if (!header.runsOn(platform)) {
      throw new IllegalArgumentException(
          "%s is built for %s, so it is no library for %s"
              .formatted(file, header.describe(), platform));
    }
  }

  /**
   * Replaces a file with the package. A name that ends in {@code .jar} gives one for the class
   * path.
   */
  public void write(Path output) throws IOException {
    String fileName = String.valueOf(output.getFileName()).toLowerCase(Locale.ROOT);
    if (!fileName.endsWith(".jar") && !fileName.endsWith(".sparkpkg")) {
      throw new IllegalArgumentException(
          "A package's name ends in .sparkpkg or .jar, unlike " + output);
    }
    if (names.isEmpty() || libraries.isEmpty()) {
      throw new IllegalArgumentException("A package needs at least one source and one library");
    }
    Path directory = Files.createDirectories(requireNonNull(output.toAbsolutePath().getParent()));
    Path draft = directory.resolve("." + UUID.randomUUID());
    try {
      try (var zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(draft)))) {
        zip.setLevel(Deflater.BEST_SPEED);
        if (fileName.endsWith(".jar")) {
          writeJar(zip);
        } else {
          writePackage(zip, "native/", false);
        }
      }
      Files.move(draft, output, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** But for the two manifests at fixed places, each entry's name has a source's name in it. */
  private void writeJar(ZipOutputStream zip) throws IOException {
    String first = names.get(0).toLowerCase(Locale.ROOT);
    var attributes = new java.util.jar.Manifest();
    attributes.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    attributes.getMainAttributes().putValue("Automatic-Module-Name", moduleName(first));
    attributes.write(start(zip, JarFile.MANIFEST_NAME));

    byte[] json = writePackage(zip, Manifest.FOLDER + first + "/", true);
    for (String entry : names.stream().map(Manifest::entryFor).distinct().toList()) {
      start(zip, entry).write(json);
    }
    for (String name : names) {
      if (SparkEntryClass.isPossible(name)) {
        SparkEntryClass entry =
            fileFormats.contains(name) ? SparkEntryClass.FILE_FORMAT : SparkEntryClass.TABLE;
        start(zip, SparkEntryClass.resourceName(name)).write(entry.bytes(name));
      }
    }
  }

  /** Writes the root manifest and the libraries, and returns the manifest. */
  private byte[] writePackage(ZipOutputStream zip, String folder, boolean mergeable)
      throws IOException {
    Map<String, String> entries = new TreeMap<>();
    libraries.forEach((platform, entry) -> entries.put(platform, folder + entry));
    Map<String, String> digests = new TreeMap<>();
    if (mergeable) {
      for (var file : files.entrySet()) {
        digests.put(folder + file.getKey(), Digests.read(file.getValue()));
      }
    }
    byte[] json = new Manifest(names, List.copyOf(fileFormats), entries, digests).toJson();
    start(zip, Manifest.ENTRY).write(json);
    for (var file : files.entrySet()) {
      Files.copy(file.getValue(), start(zip, folder + file.getKey()));
    }
    return json;
  }

  /** Java would derive "native.parquet" from the file's name, and refuse it for the keyword. */
  private static String moduleName(String source) {
    String name = "dev.nativesource.source." + source.replace('-', '_');
    try {
      return ModuleDescriptor.newAutomaticModule(name).build().name();
    } catch (IllegalArgumentException keywordOrDigit) {
      return moduleName("_" + source);
    }
  }

  private static OutputStream start(ZipOutputStream zip, String name) throws IOException {
    var entry = new ZipEntry(name);
    entry.setTimeLocal(TIME);
    zip.putNextEntry(entry);
    return zip;
  }
}
