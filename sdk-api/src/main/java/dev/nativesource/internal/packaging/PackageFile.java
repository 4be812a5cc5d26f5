package dev.nativesource.internal.packaging;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.spi.Fault;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** A package whose manifest and entries have been checked. */
public record PackageFile(Path file, Manifest manifest) {
  private static final Map<Digests.Stamp, String> IDENTITIES = new ConcurrentHashMap<>();

  private static final long MAX_EXTRACTED_BYTES = 4L << 30;

  /** Libraries shrink to about a quarter. Anything near this was made to fill a disk. */
  private static final int MAX_EXPANSION = 100;

  /** A linker may pad a tiny library with megabytes of zeros. */
  private static final long ALWAYS_ALLOWED_BYTES = 16L << 20;

  private static final Pattern SHARED_LIBRARY = Pattern.compile(".*\\.(so(\\.[\\d.]+)?|dylib|dll)");
  private static final Pattern ESCAPES =
      Pattern.compile("^([/\\\\]|[A-Za-z]:)|(^|[/\\\\])\\.\\.([/\\\\]|$)");

  /**
   * A library on the disk.
   *
   * @param carried the CRC-32 of each shared library beside it, by file name
   */
  public record Extracted(Path library, Map<String, Long> carried) {}

  public static PackageFile read(Path file) {
    try (var zip = new ZipFile(file.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        checkEntryName(entry.getName());
      }
      Manifest manifest = Manifest.parse(readManifest(zip));
      for (String entry : manifest.entries()) {
        if (zip.getEntry(entry) == null || zip.getEntry(entry).isDirectory()) {
          throw new IOException("it lacks the entry " + entry + " that its manifest names");
        }
      }
      return new PackageFile(file, manifest);
    } catch (NoSuchFileException e) {
      throw invalid(file, "there is no such file", e);
    } catch (ZipException e) {
      throw invalid(file, "it is not a whole zip file: " + e.getMessage(), e);
    } catch (IOException e) {
      throw invalid(file, String.valueOf(e.getMessage()), e);
    }
  }

  /**
   * Returns the SHA-256 that identifies a package. A manifest with the digest of each library
   * stands for the whole package, so the identity lasts through a merge into another jar.
   */
  public static String identity(Path file) {
    return Digests.remember(IDENTITIES, file, PackageFile::identify);
  }

  private static String identify(Path file) {
    try (var zip = new ZipFile(file.toFile())) {
      byte[] json = readManifest(zip);
      return Manifest.parse(json).isMergeable() ? Digests.sha256(json) : Digests.sha256(file);
    } catch (IOException broken) {
      // Reading it says what is wrong. Until then it only has to differ from what it replaced.
      return Digests.sha256(file);
    }
  }

  private static byte[] readManifest(ZipFile zip) throws IOException {
    ZipEntry entry = zip.getEntry(Manifest.ENTRY);
    if (entry == null) {
      throw new IOException("it has no " + Manifest.ENTRY + " at its root");
    }
    try (InputStream in = zip.getInputStream(entry)) {
      return Manifest.readBytes(in);
    }
  }

  static void checkEntryName(String entry) throws IOException {
    if (ESCAPES.matcher(entry).find()) {
      throw new IOException("its entry " + entry + " points outside the package");
    }
  }

  public static boolean hasManifest(Path jar) {
    try (var zip = new ZipFile(jar.toFile())) {
      return zip.getEntry(Manifest.ENTRY) != null;
    } catch (IOException e) {
      // It may have been a package, and reading it says what is wrong.
      return true;
    }
  }

  public static boolean isSharedLibrary(String name) {
    return SHARED_LIBRARY.matcher(name).matches();
  }

  /**
   * Extracts this platform's library, with the shared libraries beside it.
   *
   * @param sha256 the identity that the package had before it was read
   */
  public Extracted extract(Path parent, String sha256) {
    String library = manifest.libraries().get(Platforms.CURRENT);
    if (library == null) {
      throw new Fault(
          ErrorCode.LIBRARY_NOT_FOUND,
          file
              + " has no library for "
              + Platforms.CURRENT
              + ", only for "
              + manifest.libraries().keySet());
    }
    int nameStart = library.lastIndexOf('/') + 1;
    String folder = library.substring(0, nameStart);
    try (var zip = new ZipFile(file.toFile())) {
      List<? extends ZipEntry> entries =
          zip.stream()
              .filter(
                  entry ->
                      entry.getName().startsWith(folder)
                          && entry.getName().indexOf('/', nameStart) < 0)
              .filter(entry -> entry.getName().equals(library) || isCarried(entry.getName()))
              .toList();
      double bytes = entries.stream().mapToDouble(ZipEntry::getSize).sum();
      if (bytes
          > Math.min(
              MAX_EXTRACTED_BYTES,
              Math.max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * Files.size(file)))) {
        throw new ZipException(
            "it would expand to "
                + (long) bytes
                + " bytes, and the limit is 4 GiB or "
                + MAX_EXPANSION
                + " times its size");
      }
      if (!identity(file).equals(sha256)) {
        throw new ZipException("it was replaced while it was being read");
      }
      Path directory = Extraction.directory(parent, sha256 + "-" + Platforms.CURRENT);
      Map<String, Long> carried = new TreeMap<>();
      for (ZipEntry entry : entries) {
        String name = entry.getName().substring(nameStart);
        Extraction.extract(zip, entry, manifest, directory.resolve(name));
        if (isCarried(entry.getName())) {
          carried.put(name, entry.getCrc());
        }
      }
      return new Extracted(directory.resolve(library.substring(nameStart)), carried);
    } catch (ZipException | InvalidPathException e) {
      throw invalid(file, String.valueOf(e.getMessage()), e);
    } catch (IOException e) {
      throw Extraction.failure(file, e);
    }
  }

  private boolean isCarried(String entry) {
    return isSharedLibrary(entry) && !manifest.libraries().containsValue(entry);
  }

  static Fault invalid(Object file, String reason, Exception cause) {
    return new Fault(
        ErrorCode.INVALID_PACKAGE, "the package " + file + " is invalid: " + reason, cause);
  }
}
