package dev.nativesource.discovery;

import static java.util.stream.Collectors.joining;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.LoadException;
import dev.nativesource.io.FileIO;
import dev.nativesource.secret.Secrets;
import dev.nativesource.spi.Fault;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where to look for libraries, and how to load them. Immutable and thread-safe. Looking loads
 * nothing, but it copies a package that is part of another jar into the extraction directory.
 *
 * <p>Packages come first, wherever they are. Then come the directories, and last the installed
 * libraries.
 */
public final class Discovery {
  private static final Discovery STANDARD =
      new Discovery(null, List.of(), List.of(), null, null, "", null, null, Secrets.NONE);

  private final @Nullable Path library;
  private final List<Path> directories;
  private final List<Path> packages;
  private final @Nullable List<ClassLoader> classLoaders;
  private final @Nullable Path extractionDirectory;
  private final String sparkVersion;
  private final @Nullable Isolation isolation;
  private final @Nullable FileIO fileIO;
  private final Secrets secrets;

  private Discovery(
      @Nullable Path library,
      List<Path> directories,
      List<Path> packages,
      @Nullable List<ClassLoader> classLoaders,
      @Nullable Path extractionDirectory,
      String sparkVersion,
      @Nullable Isolation isolation,
      @Nullable FileIO fileIO,
      Secrets secrets) {
    this.library = library;
    this.directories = directories;
    this.packages = packages;
    this.classLoaders = classLoaders;
    this.extractionDirectory = extractionDirectory;
    this.sparkVersion = sparkVersion;
    this.isolation = isolation;
    this.fileIO = fileIO;
    this.secrets = secrets;
  }

  /**
   * Finds package jars on the class path, and installed libraries: {@code
   * libspark_datasource_NAME.so}, or the platform's equivalent, in {@code java.library.path} and
   * then in the {@code lib} beside each {@code bin} on {@code PATH}.
   */
  public static Discovery standard() {
    return STANDARD;
  }

  /**
   * Finds every source in this one shared library, whatever it is called, and looks nowhere else.
   */
  public static Discovery ofLibrary(Path file) {
    return new Discovery(
        file.toAbsolutePath(), List.of(), List.of(), null, null, "", null, null, Secrets.NONE);
  }

  /** Also looks for libraries in these directories, before the standard ones. */
  public Discovery withDirectories(List<Path> directories) {
    return new Discovery(
        library,
        absolute(directories),
        packages,
        classLoaders,
        extractionDirectory,
        sparkVersion,
        isolation,
        fileIO,
        secrets);
  }

  /**
   * Also looks in these packages, and in the packages that are directly inside these directories.
   */
  public Discovery withPackages(List<Path> packages) {
    return new Discovery(
        library,
        directories,
        absolute(packages),
        classLoaders,
        extractionDirectory,
        sparkVersion,
        isolation,
        fileIO,
        secrets);
  }

  /** Looks for package jars in these class loaders, in place of the SDK's and the thread's. */
  public Discovery withClassLoaders(List<ClassLoader> classLoaders) {
    return new Discovery(
        library,
        directories,
        packages,
        List.copyOf(classLoaders),
        extractionDirectory,
        sparkVersion,
        isolation,
        fileIO,
        secrets);
  }

  /**
   * Extracts packages under this directory. The default is the system property {@code
   * nativesource.extractionDirectory}, or else {@code java.io.tmpdir}.
   */
  public Discovery withExtractionDirectory(Path directory) {
    return new Discovery(
        library,
        directories,
        packages,
        classLoaders,
        directory.toAbsolutePath(),
        sparkVersion,
        isolation,
        fileIO,
        secrets);
  }

  /** Tells libraries that they run under this version of Spark. */
  public Discovery withSparkVersion(String version) {
    return new Discovery(
        library,
        directories,
        packages,
        classLoaders,
        extractionDirectory,
        version,
        isolation,
        fileIO,
        secrets);
  }

  /**
   * Runs libraries in worker processes. The partitions and task factories that they plan stay
   * isolated wherever they are opened, with these settings unless they are given others.
   */
  public Discovery withIsolation(Isolation isolation) {
    return new Discovery(
        library,
        directories,
        packages,
        classLoaders,
        extractionDirectory,
        sparkVersion,
        isolation,
        fileIO,
        secrets);
  }

  /**
   * Lends these files to libraries, in place of {@link FileIO#standard}. A source's partitions and
   * factories keep them, unless they are opened with others or are restored from bytes.
   */
  public Discovery withFileIO(FileIO fileIO) {
    return new Discovery(
        library,
        directories,
        packages,
        classLoaders,
        extractionDirectory,
        sparkVersion,
        isolation,
        Objects.requireNonNull(fileIO),
        secrets);
  }

  /**
   * Supplies secret options to the partitions and factories that are opened with this. Those that
   * were restored from bytes have none of their own. Each takes only the secrets that its source
   * was opened with, so these may be all of the source's options. Keys ignore case.
   */
  public Discovery withSecrets(Map<String, String> options) {
    Map<String, String> given = new HashMap<>();
    options.forEach(
        (key, value) ->
            given.put(key.toLowerCase(Locale.ROOT), Objects.requireNonNull(value, key)));
    return new Discovery(
        library,
        directories,
        packages,
        classLoaders,
        extractionDirectory,
        sparkVersion,
        isolation,
        fileIO,
        Secrets.of(given));
  }

  private static List<Path> absolute(List<Path> paths) {
    return paths.stream().map(Path::toAbsolutePath).toList();
  }

  public Path extractionDirectory() {
    return extractionDirectory != null
        ? extractionDirectory
        : Path.of(
            System.getProperty(
                "nativesource.extractionDirectory", System.getProperty("java.io.tmpdir")));
  }

  public String sparkVersion() {
    return sparkVersion;
  }

  /** Returns nothing if libraries run in this process. */
  public Optional<Isolation> isolation() {
    return Optional.ofNullable(isolation);
  }

  /** Returns nothing unless {@link #withFileIO} has given one. */
  public Optional<FileIO> fileIO() {
    return Optional.ofNullable(fileIO);
  }

  /** Returns what {@link #withSecrets} has given. */
  public Secrets secrets() {
    return secrets;
  }

  /**
   * Returns where a source comes from, if anywhere. The name ignores case.
   *
   * @throws LoadException if two different packages have the name
   */
  public Optional<SourceLibrary> find(String name) {
    if (library != null) {
      return Optional.of(library)
          .filter(file -> InstalledLibraries.isName(name) && Files.isRegularFile(file))
          .map(
              file ->
                  new SourceLibrary(
                      name.toLowerCase(Locale.ROOT), file, SourceLibrary.Form.LIBRARY));
    }
    return Fault.report(name, "be found", () -> packaged(name).only())
        .or(() -> installed().find(name));
  }

  /** Returns all that provide a source: each different package, and then the installed library. */
  public List<SourceLibrary> findAll(String name) {
    return library != null
        ? find(name).stream().toList()
        : Stream.concat(packaged(name).list().stream(), installed().find(name).stream()).toList();
  }

  /**
   * Returns where a source comes from.
   *
   * @throws LoadException if nothing provides it, with the broken packages or the places that were
   *     searched
   */
  public SourceLibrary require(String name) {
    return find(name).orElseThrow(() -> whyMissing(name).toException(name, "be found"));
  }

  /** Returns whether a package is broken, so that it may hold a source which cannot be found. */
  public boolean hasBrokenPackages() {
    return !brokenPackages().isEmpty();
  }

  /** Returns what is wrong with each package that cannot be read. */
  public List<String> brokenPackages() {
    return library == null ? packaged(null).problems() : List.of();
  }

  /** Returns every source that has a name, in order. A name that two packages claim comes twice. */
  public List<SourceLibrary> list() {
    if (library != null) {
      return List.of();
    }
    List<SourceLibrary> packaged = packaged(null).list();
    Set<String> taken =
        packaged.stream()
            .map(source -> source.name().toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());
    return Stream.concat(
            packaged.stream(),
            installed().list().stream().filter(source -> !taken.contains(source.name())))
        .sorted(Comparator.comparing(SourceLibrary::name, String.CASE_INSENSITIVE_ORDER))
        .toList();
  }

  private Fault whyMissing(String name) {
    List<String> broken =
        library != null
            ? List.of()
            : Stream.concat(packaged(name).problems().stream(), brokenPackages().stream())
                .distinct()
                .toList();
    if (!broken.isEmpty()) {
      return new Fault(ErrorCode.INVALID_PACKAGE, String.join("; ", broken));
    }
    if (!InstalledLibraries.isName(name)) {
      return new Fault(
          ErrorCode.LIBRARY_NOT_FOUND,
          "no package has it, and a library's name has only letters, digits and underscores");
    }
    if (library != null) {
      return new Fault(ErrorCode.LIBRARY_NOT_FOUND, "there is no library file " + library);
    }
    String known = list().stream().map(SourceLibrary::name).collect(joining(", "));
    return new Fault(
        ErrorCode.LIBRARY_NOT_FOUND,
        "no package has it, and "
            + installed().describeSearch(name)
            + (known.isEmpty() ? "" : ". Known sources: " + known));
  }

  private PackagedLibraries packaged(@Nullable String name) {
    return new PackagedLibraries(
        name,
        packages,
        classLoaders != null
            ? classLoaders
            : Stream.of(
                    Discovery.class.getClassLoader(),
                    Thread.currentThread().getContextClassLoader())
                .filter(Objects::nonNull)
                .distinct()
                .toList(),
        extractionDirectory());
  }

  private InstalledLibraries installed() {
    return new InstalledLibraries(
        directories,
        System.getProperty("java.library.path", ""),
        System.getenv().getOrDefault("PATH", ""));
  }
}
