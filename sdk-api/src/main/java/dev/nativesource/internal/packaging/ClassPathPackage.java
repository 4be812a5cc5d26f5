package dev.nativesource.internal.packaging;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/**
 * A package whose manifest a class loader has found. It may be a jar of its own, a jar inside a
 * jar, a directory, or a few entries of an application's jar.
 */
public final class ClassPathPackage {
  /** The copies that this JVM has written or read through. */
  private static final Set<Path> INTACT = ConcurrentHashMap.newKeySet();

  private final ClassPathRoot root;
  private final byte[] json;
  private final Manifest manifest;

  private ClassPathPackage(ClassPathRoot root, byte[] json) throws IOException {
    this.root = root;
    this.json = json;
    manifest = Manifest.parse(json);
  }

  public static ClassPathPackage read(ClassPathRoot root, String manifestEntry) {
    try (InputStream in = root.open(manifestEntry)) {
      return new ClassPathPackage(root, Manifest.readBytes(in));
    } catch (IOException e) {
      throw PackageFile.invalid(root, String.valueOf(e.getMessage()), e);
    }
  }

  public Manifest manifest() {
    return manifest;
  }

  /** Returns the package as a file of its own, which is made under a directory if there is none. */
  public Path toFile(Path extractionDirectory) {
    try {
      if (!manifest.isMergeable()) {
        return root.toJar(extractionDirectory);
      }
      Optional<Path> jar = root.localJar();
      return jar.isPresent() && holdsNothingElse(jar.get()) ? jar.get() : copy(extractionDirectory);
    } catch (ZipException e) {
      throw PackageFile.invalid(root, String.valueOf(e.getMessage()), e);
    } catch (IOException e) {
      throw Extraction.failure(root, e);
    }
  }

  /** An application's jar would be a valid package too, but a large one to send to executors. */
  private boolean holdsNothingElse(Path jar) throws IOException {
    try (var zip = new ZipFile(jar.toFile())) {
      return zip.getEntry(Manifest.ENTRY) != null
          && zip.stream().allMatch(ClassPathPackage::mayBeInPackage)
          && PackageFile.identity(jar).equals(Digests.sha256(json));
    }
  }

  private static boolean mayBeInPackage(ZipEntry entry) {
    String name = entry.getName();
    return entry.isDirectory()
        || name.equals(Manifest.ENTRY)
        || name.startsWith("META-INF/")
        || name.endsWith("/DefaultSource.class");
  }

  private Path copy(Path extractionDirectory) throws IOException {
    String identity = Digests.sha256(json);
    Path file = Extraction.directory(extractionDirectory, identity).resolve("package.sparkpkg");
    if (!Files.isRegularFile(file) || !(INTACT.contains(file) || isIntact(file, identity))) {
      Extraction.write(file, this::write);
    }
    INTACT.add(file);
    return file;
  }

  private static boolean isIntact(Path file, String identity) {
    try (var zip = new ZipInputStream(Files.newInputStream(file))) {
      while (zip.getNextEntry() != null) {
        // The stream compares each entry with its checksum.
        zip.transferTo(OutputStream.nullOutputStream());
      }
      return PackageFile.identity(file).equals(identity);
    } catch (IOException damaged) {
      return false;
    }
  }

  /** It holds every platform's files, because an executor may run on another. */
  private void write(OutputStream out) throws IOException {
    try (var zip = new ZipOutputStream(out)) {
      zip.setLevel(Deflater.NO_COMPRESSION);
      zip.putNextEntry(new ZipEntry(Manifest.ENTRY));
      zip.write(json);
      for (String entry : manifest.digests().keySet()) {
        zip.putNextEntry(new ZipEntry(entry));
        try (InputStream in = open(entry)) {
          manifest.checkDigest(entry, Digests.copy(in, zip));
        }
      }
    }
  }

  private InputStream open(String entry) throws ZipException {
    try {
      return root.open(entry);
    } catch (IOException e) {
      throw new ZipException("it lacks the entry " + entry + " that its manifest names: " + e);
    }
  }
}
