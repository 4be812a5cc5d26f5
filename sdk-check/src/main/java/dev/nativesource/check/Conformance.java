package dev.nativesource.check;

import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.Isolation;
import dev.nativesource.discovery.SourceLibrary;
import dev.nativesource.internal.check.run.Schedule;
import dev.nativesource.internal.check.run.WorkerCheckRunner;
import dev.nativesource.internal.check.suite.LocalPaths;
import dev.nativesource.internal.check.suite.Target;
import dev.nativesource.schema.SourceSchema;
import dev.nativesource.spi.Fault;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks a source against the contract. Immutable and thread-safe: each step returns a new value.
 *
 * <pre>{@code
 * Conformance.of("trips", Map.of("path", "trips.dat"), Discovery.ofLibrary(library))
 *     .run()
 *     .assertPassed();
 * }</pre>
 *
 * <p>The library runs in a worker JVM, so a crash or a hang fails one check and the run goes on.
 * The caller needs no JVM flags.
 */
public final class Conformance {
  public static final int DEFAULT_SAMPLE_ROWS = 100_000;
  public static final int MAX_SAMPLE_ROWS = 100_000_000;
  public static final int DEFAULT_TIMEOUT_SECONDS = 60;

  private final String name;
  private final Map<String, String> options;
  private final Discovery discovery;

  // A step sets one of these on its own copy, before anybody else can see that.
  private @Nullable SourceSchema schema;
  private @Nullable Map<String, String> scratch;
  private int sampleRows = DEFAULT_SAMPLE_ROWS;
  private Duration timeout = Duration.ofSeconds(DEFAULT_TIMEOUT_SECONDS);
  private Set<Check> checks = Set.of(Check.values());

  private Conformance(String name, Map<String, String> options, Discovery discovery) {
    this.name = name;
    this.options = options;
    this.discovery = discovery;
  }

  /** Checks a source that {@link Discovery#standard} finds. Option keys ignore case. */
  public static Conformance of(String name, Map<String, String> options) {
    return of(name, options, Discovery.standard());
  }

  /** Checks a source that this discovery finds. Option keys ignore case. */
  public static Conformance of(String name, Map<String, String> options, Discovery discovery) {
    return new Conformance(name, lowerCaseKeys(options), discovery);
  }

  private static Map<String, String> lowerCaseKeys(Map<String, String> options) {
    Map<String, String> result = new HashMap<>();
    options.forEach(
        (key, value) -> {
          if (result.put(key.toLowerCase(Locale.ROOT), value) != null) {
            throw new IllegalArgumentException("the option " + key + " is given twice");
          }
        });
    return Map.copyOf(result);
  }

  /** Uses these columns in place of the inferred ones. */
  public Conformance withSchema(SourceSchema schema) {
    Conformance next = copy();
    next.schema = schema;
    return next;
  }

  /**
   * Runs the write checks on the empty destination that these options name, and leaves their rows
   * there. The source's own options play no part in them. Without this, nothing is written.
   */
  public Conformance withScratch(Map<String, String> options) {
    if (options.isEmpty()) {
      throw new IllegalArgumentException("a scratch destination needs an option that names it");
    }
    Conformance next = copy();
    next.scratch = lowerCaseKeys(options);
    return next;
  }

  /** Sets how many rows of a plain scan to compare with. The other bounds grow in proportion. */
  public Conformance withSampleRows(int rows) {
    if (rows < 1 || rows > MAX_SAMPLE_ROWS) {
      throw new IllegalArgumentException(
          "expected a sample of 1 to " + MAX_SAMPLE_ROWS + " rows but found " + rows);
    }
    Conformance next = copy();
    next.sampleRows = rows;
    return next;
  }

  /** Sets how long one call into the library may take before it counts as a hang. */
  public Conformance withTimeout(Duration timeout) {
    if (timeout.isNegative() || timeout.isZero()) {
      throw new IllegalArgumentException("expected a positive timeout but found " + timeout);
    }
    Conformance next = copy();
    next.timeout = timeout;
    return next;
  }

  /** Runs only these checks, and those that they build on. */
  public Conformance only(Check first, Check... others) {
    Conformance next = copy();
    next.checks = EnumSet.of(first, others);
    return next;
  }

  private Conformance copy() {
    var copy = new Conformance(name, options, discovery);
    copy.schema = schema;
    copy.scratch = scratch;
    copy.sampleRows = sampleRows;
    copy.timeout = timeout;
    copy.checks = checks;
    return copy;
  }

  /** Does what {@link #run(Consumer)} does, in silence. */
  public Report run() {
    return run(result -> {});
  }

  /**
   * Runs the checks, and tells a listener of each result as it comes. No worker outlives the call.
   *
   * @throws dev.nativesource.error.NativeSourceException if the source cannot be found, no worker
   *     can start, or the thread is interrupted
   * @throws IllegalArgumentException if the scratch destination is a local path that holds data
   */
  public Report run(Consumer<Result> listener) {
    if (scratch != null) {
      LocalPaths.requireEmptyScratch(scratch, options);
    }
    SourceLibrary library = discovery.require(name);
    Isolation isolation = discovery.isolation().orElseGet(Isolation::inWorker);
    var target =
        new Target(library, discovery.extractionDirectory(), options, schema, scratch, sampleRows);
    var schedule = new Schedule(() -> new WorkerCheckRunner(target, isolation, timeout));
    return Fault.report(library.name(), "be checked", () -> schedule.run(checks, listener));
  }
}
