package dev.nativesource.internal.connection;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.Isolation;
import dev.nativesource.discovery.SourceLibrary;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.internal.driver.Driver;
import dev.nativesource.internal.files.Locations;
import dev.nativesource.internal.loading.Libraries;
import dev.nativesource.internal.loading.LibraryOutput;
import dev.nativesource.internal.messages.Exchange;
import dev.nativesource.internal.messages.MessageDriver;
import dev.nativesource.internal.wire.Stored;
import dev.nativesource.io.FileIO;
import dev.nativesource.secret.Secrets;
import dev.nativesource.spi.Fault;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A source in a loaded library: what it takes to open handles. */
public record Endpoint(
    String source, Libraries.Loaded library, String sparkVersion, FileIO fileIO, Secrets secrets) {
  private static final String LOAD = "be loaded";

  public Endpoint {
    LibraryOutput.hide(secrets);
  }

  public static Endpoint find(String name, Discovery discovery) {
    SourceLibrary found = discovery.require(name);
    return new Endpoint(
        found.name(),
        Fault.report(
            name,
            LOAD,
            () -> Libraries.load(found, discovery, Libraries.Role.PLANNING, () -> false)),
        discovery.sparkVersion(),
        discovery.fileIO().orElseGet(FileIO::standard),
        Secrets.NONE);
  }

  /**
   * Finds the very build that planned some work, perhaps in another process. It is isolated if
   * either the planner or the discovery says so. It has the planner's files and secrets, unless the
   * discovery has others.
   */
  public static Endpoint restore(Provenance planner, Discovery given, BooleanSupplier cancelled) {
    Stored.Origin origin = planner.origin();
    Secrets secrets = planner.secretsWith(given.secrets());
    Discovery discovery =
        origin.hasIsolation() && given.isolation().isEmpty()
            ? given.withIsolation(decode(origin.getIsolation()))
            : given;
    Libraries.Loaded library =
        Fault.report(origin.getSource(), LOAD, () -> load(origin, discovery, cancelled));
    return new Endpoint(
        origin.getSource(),
        library,
        origin.getSparkVersion(),
        given.fileIO().orElse(planner.fileIO()),
        secrets);
  }

  private static Libraries.Loaded load(
      Stored.Origin origin, Discovery discovery, BooleanSupplier cancelled) {
    Libraries.Role role = Libraries.Role.TASKS;
    return Libraries.loaded(
            origin.getSha256(), origin.getFile(), discovery.isolation().orElse(null))
        .orElseGet(() -> Libraries.load(locate(origin, discovery), discovery, role, cancelled));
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

  /** Returns the driver for the library's interface. A lost worker is replaced here. */
  Driver driver(Libraries.Role role, BooleanSupplier cancelled) {
    return new MessageDriver(
        library.library(role, cancelled),
        sparkVersion,
        cancelled,
        Exchange.STANDARD,
        fileIO,
        secrets);
  }

  /** Returns this with those of a source's options that have these keys as its secrets. */
  public Endpoint withSecrets(Map<String, String> options, Set<String> keys) {
    Map<String, String> secret = new HashMap<>(options);
    secret.keySet().retainAll(keys);
    return new Endpoint(source, library, sparkVersion, fileIO, Secrets.of(secret));
  }

  /** Runs an action, and turns its fault into the public exception, without any secret. */
  <T extends @Nullable Object> T report(String action, Supplier<T> work) {
    try {
      return work.get();
    } catch (Fault fault) {
      throw fault.without(secrets).toException(source, action);
    }
  }

  public Provenance provenance() {
    return new Provenance(origin(), fileIO, secrets);
  }

  private Stored.Origin origin() {
    var origin = Stored.Origin.newBuilder();
    if (library.isolation() != null) {
      origin.setIsolation(encode(library.isolation()));
    }
    return origin
        .setSource(source)
        .setFile(library.file().toString())
        .setPackaged(library.form() == SourceLibrary.Form.PACKAGE)
        .setSha256(library.sha256())
        .setSparkVersion(sparkVersion)
        .addAllSecretOptions(secrets.names())
        .build();
  }

  private static Stored.Isolation encode(Isolation isolation) {
    return Stored.Isolation.newBuilder()
        .setJavaHome(isolation.javaHome().map(Path::toString).orElse(""))
        .setGraceNanoseconds(TimeUnit.NANOSECONDS.convert(isolation.graceTime()))
        .setOneWorker(isolation.hasOneWorker())
        .build();
  }

  private static Isolation decode(Stored.Isolation stored) {
    Isolation isolation =
        Isolation.inWorker().withGraceTime(Duration.ofNanos(stored.getGraceNanoseconds()));
    if (!stored.getJavaHome().isEmpty()) {
      isolation = isolation.withJavaHome(Path.of(stored.getJavaHome()));
    }
    return stored.getOneWorker() ? isolation.withOneWorker() : isolation;
  }

  /** Refuses a location for a library that would take it for a local path. */
  public static void checkReachable(Stored.Origin origin, String action, String file) {
    if (Locations.isLocation(file) && !origin.getHostFiles()) {
      throw NativeSourceException.of(
          ErrorCode.UNSUPPORTED_OPERATION,
          origin.getSource(),
          action,
          "it does not declare HOST_FILES, so it takes only local files and not " + file,
          null);
    }
  }

  public NativeSourceException refuse(ErrorCode code, String action, String reason) {
    return NativeSourceException.of(code, source, action, reason, null);
  }
}
