package dev.nativesource.io;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.FileSystemNotFoundException;
import java.nio.file.Path;
import java.nio.file.spi.FileSystemProvider;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the provider of {@code java.nio.file} for a location. */
final class Providers {
  private static final Pattern LOCATION =
      Pattern.compile("([^:/]++):(?://([^/]*+))?+(.*+)", Pattern.DOTALL);

  private static final String AWS_PACKAGE = "software.amazon.nio.spi.s3";

  /** A provider keeps its file systems, so there is one of each class. It goes with its loader. */
  private static final ClassValue<AtomicReference<@Nullable FileSystemProvider>> LOADED =
      new ClassValue<>() {
        @Override
        protected AtomicReference<@Nullable FileSystemProvider> computeValue(Class<?> type) {
          return new AtomicReference<>();
        }
      };

  private Providers() {}

  static FileIO storeOf(String location) throws IOException {
    String scheme = scheme(location);
    if (scheme.equals(ZipFileIO.SCHEME)) {
      return ZipFileIO.INSTANCE;
    }
    FileSystemProvider provider = find(scheme);
    if (provider.getClass().getPackageName().equals(AWS_PACKAGE)) {
      linkTo(provider.getClass());
      return S3FileIO.of(provider);
    }
    return new NioFileIO(name -> path(provider, name));
  }

  static String scheme(String location) {
    return location.substring(0, Math.max(location.indexOf(':'), 0)).toLowerCase(Locale.ROOT);
  }

  /** The JDK looks only in the system's class loader, and Spring Boot's jars are not there. */
  static FileSystemProvider find(String scheme) throws IOException {
    List<FileSystemProvider> installed = FileSystemProvider.installedProviders();
    Stream<FileSystemProvider> others =
        ServiceLoader.load(FileSystemProvider.class).stream()
            .filter(other -> installed.stream().noneMatch(other.type()::isInstance))
            .map(Providers::instance);
    return Stream.concat(installed.stream(), others)
        .filter(provider -> provider.getScheme().equalsIgnoreCase(scheme))
        .findFirst()
        .orElseThrow(() -> unknown(scheme));
  }

  /** Escapes a location's names. */
  static URI uri(String location) throws IOException {
    Matcher parts = LOCATION.matcher(location);
    if (!parts.matches()) {
      throw new IOException("it has no scheme");
    }
    try {
      String path = parts.group(3).isEmpty() ? "/" : parts.group(3);
      return new URI(scheme(location), parts.group(2), path, null, null);
    } catch (URISyntaxException e) {
      throw new IOException("it is no URI: " + e.getReason(), e);
    }
  }

  /**
   * It opens no file system, since that takes settings, and some providers make a bucket for it.
   */
  private static Path path(FileSystemProvider provider, String location) throws IOException {
    try {
      return provider.getPath(uri(location));
    } catch (FileSystemNotFoundException e) {
      throw new IOException("its file system is not open. Call FileSystems.newFileSystem first", e);
    }
  }

  private static FileSystemProvider instance(ServiceLoader.Provider<FileSystemProvider> service) {
    return requireNonNull(
        LOADED.get(service.type()).updateAndGet(made -> made == null ? service.get() : made));
  }

  /** The AWS SDK comes with its provider, so this module does not require it. */
  private static void linkTo(Class<?> provider) throws IOException {
    try {
      Class.forName(provider.getName(), false, Providers.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IOException(
          "AWS's provider must be in NativeSource's class loader, or above it", e);
    }
    Module self = Providers.class.getModule();
    self.addReads(provider.getModule());
    ModuleLayer layer = provider.getModule().getLayer();
    if (layer != null) {
      layer.modules().forEach(self::addReads);
    }
  }

  private static IOException unknown(String scheme) {
    String jar =
        scheme.equals("s3") ? "software.amazon.nio.s3:aws-java-nio-spi-for-s3" : "a provider's jar";
    return new IOException(
        "no java.nio.file provider has the scheme '%s'. Put %s on the class path"
            .formatted(scheme, jar));
  }
}
