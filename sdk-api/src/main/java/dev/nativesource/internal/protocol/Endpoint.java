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
        found.name(),
        Fault.report(name, LOAD, () -> Libraries.load(found, discovery)),
        discovery.sparkVersion());
  }

  /** Finds the very build that planned some work, perhaps in another process. */
  public static Endpoint restore(Stored.Origin origin, Discovery discovery) {
    Libraries.Loaded library =
        Libraries.loaded(origin.getSha256(), origin.getFile())
            .orElseGet(
                () ->
                    Fault.report(
                        origin.getSource(),
                        LOAD,
                        () -> Libraries.load(locate(origin, discovery), discovery)));
    return new Endpoint(origin.getSource(), library, origin.getSparkVersion());
  }

  private static SourceLibrary locate(Stored.Origin origin, Discovery discovery) {
    var planners =
        new SourceLibrary(
            origin.getSource(),
            Path.of(origin.getFile()),
            origin.getPackaged() ? SourceLibrary.Form.PACKAGE : SourceLibrary.Form.LIBRARY);
    // Two packages with the name are no conflict here, because the digest chooses between them.
    List<SourceLibrary> candidates =
        Stream.concat(discovery.findAll(origin.getSource()).stream(), Stream.of(planners))
            .filter(found -> Files.isRegularFile(found.file()))
            .toList();
    for (SourceLibrary candidate : candidates) {
      if (candidate.sha256().equals(origin.getSha256())) {
        return candidate;
      }
    }
    SourceLibrary other =
        candidates.isEmpty() ? discovery.require(origin.getSource()) : candidates.get(0);
    throw new Fault(
        other.form() == SourceLibrary.Form.PACKAGE
            ? ErrorCode.INVALID_PACKAGE
            : ErrorCode.INVALID_LIBRARY,
        "%s is not the build that planned this work: expected SHA-256 %s but found %s"
            .formatted(other.file(), origin.getSha256(), other.sha256()));
  }

  public Stored.Origin origin() {
    return Stored.Origin.newBuilder()
        .setSource(source)
        .setFile(library.file().toString())
        .setPackaged(library.form() == SourceLibrary.Form.PACKAGE)
        .setSha256(library.sha256())
        .setSparkVersion(sparkVersion)
        .build();
  }

  public NativeSourceException refuse(ErrorCode code, String action, String reason) {
    return NativeSourceException.of(code, source, action, reason, null);
  }
}
