package dev.nativesource.internal.protocol;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.SourceLibrary;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.internal.loading.Libraries;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.spi.Fault;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A source in a loaded library: what it takes to open handles. */
public record Endpoint(String source, Libraries.Loaded library, String sparkVersion) {
  private static final String LOAD = "be loaded";

  public static Endpoint find(String name, Discovery discovery) {
    SourceLibrary found = discovery.require(name);
    return new Endpoint(
        found.name(), Fault.report(name, LOAD, () -> Libraries.load(found.file())), "");
  }

  /** Finds the very build that planned some work, perhaps in another process. */
  public static Endpoint restore(Stored.Origin origin, Discovery discovery) {
    Libraries.Loaded library =
        Libraries.loaded(origin.getSha256(), origin.getFile())
            .orElseGet(
                () ->
                    Fault.report(
                        origin.getSource(), LOAD, () -> Libraries.load(locate(origin, discovery))));
    return new Endpoint(origin.getSource(), library, origin.getSparkVersion());
  }

  private static Path locate(Stored.Origin origin, Discovery discovery) {
    List<Path> candidates =
        Stream.concat(
                discovery.find(origin.getSource()).map(SourceLibrary::file).stream(),
                Stream.of(Path.of(origin.getFile())))
            .filter(Files::isRegularFile)
            .toList();
    for (Path file : candidates) {
      if (Libraries.sha256(file).equals(origin.getSha256())) {
        return file;
      }
    }
    Path other =
        candidates.isEmpty() ? discovery.require(origin.getSource()).file() : candidates.get(0);
    throw new Fault(
        ErrorCode.INVALID_LIBRARY,
        "%s is not the build that planned this work: expected SHA-256 %s but found %s"
            .formatted(other, origin.getSha256(), Libraries.sha256(other)));
  }

  public Stored.Origin origin() {
    return Stored.Origin.newBuilder()
        .setSource(source)
        .setFile(library.file().toString())
        .setSha256(library.sha256())
        .setSparkVersion(sparkVersion)
        .build();
  }

  public NativeSourceException refuse(ErrorCode code, String action, String reason) {
    return NativeSourceException.of(code, source, action, reason, null);
  }
}
