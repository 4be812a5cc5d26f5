package dev.nativesource.internal.packaging;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;

/** The jar or directory in which a class loader has found a resource. Immutable. */
public final class ClassPathRoot {
  /** The SHA-256 of each jar inside another, which cannot change while a JVM runs from it. */
  private static final Map<String, String> NESTED_DIGESTS = new ConcurrentHashMap<>();

  /** It brings the handler of its protocol, which may be a launcher's own. */
  private final URL found;

  /** What comes before the name of a resource in its URL. */
  private final String prefix;

  /** Takes a URL that a class loader gave for a name, which has no character that URLs escape. */
  public ClassPathRoot(URL found, String resource) {
    this.found = found;
    String url = found.toString();
    prefix =
        url.substring(0, url.lastIndexOf(resource)).replaceFirst("META-INF/versions/\\d+/$", "");
  }

  InputStream open(String resource) throws IOException {
    try {
      String path = new URI(null, null, resource, null).toASCIIString();
      return connect(new URL(found, prefix + path)).getInputStream();
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
  }

  /** Returns the names of the resources in a folder. A jar needs no entry for the folder. */
  public List<String> list(String folder) throws IOException {
    Optional<Path> directory = localDirectory().map(root -> root.resolve(folder));
    if (directory.isPresent() && Files.isDirectory(directory.get())) {
      try (Stream<Path> files = Files.list(directory.get())) {
        return files.map(file -> folder + file.getFileName()).sorted().toList();
      }
    }
    if (connect(found) instanceof JarURLConnection connection) {
      try (JarFile jar = connection.getJarFile()) {
        return jar.stream()
            .map(ZipEntry::getName)
            .filter(name -> name.startsWith(folder) && name.indexOf('/', folder.length()) < 0)
            .toList();
      }
    }
    return List.of();
  }

  /** Returns the directory, if this is one on the disk. */
  public Optional<Path> localDirectory() {
    return prefix.startsWith("file:") ? Optional.of(toPath(prefix)) : Optional.empty();
  }

  /** Returns the jar, if this is one on the disk. */
  Optional<Path> localJar() {
    return prefix.startsWith("jar:file:") && prefix.indexOf("!/") == prefix.length() - 2
        ? Optional.of(toPath(prefix.substring("jar:".length(), prefix.length() - 2)))
        : Optional.empty();
  }

  /** Returns the jar as a file. A jar inside another is copied, unchanged, under a directory. */
  public Path toJar(Path extractionDirectory) throws IOException {
    Optional<Path> local = localJar();
    if (local.isPresent()) {
      return local.get();
    }
    if (!(connect(found) instanceof JarURLConnection connection)) {
      throw new ZipException(
          "it is not in a jar. Keep it in its jar, or write it again with nativesource package");
    }
    URL jar = connection.getJarFileURL();
    String digest = NESTED_DIGESTS.get(prefix);
    if (digest == null) {
      digest = copy(jar, OutputStream.nullOutputStream());
      NESTED_DIGESTS.put(prefix, digest);
    }
    Path file = Extraction.directory(extractionDirectory, digest).resolve("nested.jar");
    if (!Files.isRegularFile(file) || !Digests.sha256(file).equals(digest)) {
      Extraction.write(file, out -> copy(jar, out));
    }
    return file;
  }

  private static String copy(URL url, OutputStream out) throws IOException {
    try (InputStream in = connect(url).getInputStream()) {
      return Digests.copy(in, out);
    }
  }

  /** A cached connection would keep its jar open for good, and miss a new file at that path. */
  private static URLConnection connect(URL url) throws IOException {
    URLConnection connection = url.openConnection();
    connection.setUseCaches(false);
    return connection;
  }

  /** Some class loaders do not escape spaces. */
  private static Path toPath(String url) {
    return Path.of(URI.create(url.replace(" ", "%20")));
  }

  @Override
  public String toString() {
    return localJar().or(this::localDirectory).map(Path::toString).orElse(prefix);
  }
}
