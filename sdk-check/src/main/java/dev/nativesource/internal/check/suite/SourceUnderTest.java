package dev.nativesource.internal.check.suite;

import dev.nativesource.ffm.StrictLibrary;
import dev.nativesource.internal.check.host.BatchPlanner;
import dev.nativesource.internal.check.host.Bounds;
import dev.nativesource.internal.check.host.HostExchange;
import dev.nativesource.internal.check.host.OpenFiles;
import dev.nativesource.internal.check.host.Plan;
import dev.nativesource.internal.check.host.Planner;
import dev.nativesource.internal.check.host.SecretOptions;
import dev.nativesource.internal.check.host.StreamPlanner;
import dev.nativesource.internal.check.host.Trace;
import dev.nativesource.internal.check.request.Request;
import dev.nativesource.internal.driver.SourceHandle;
import dev.nativesource.internal.messages.Exchange;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.io.FileIO;
import dev.nativesource.schema.Column;
import dev.nativesource.schema.SourceSchema;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;

/**
 * The source under test. It learns each fact when that is first needed, so that a fresh worker can
 * take over at any check. A method throws {@link SkipException} if the source lacks what it asks
 * for. Not thread-safe.
 */
final class SourceUnderTest {
  private final Target target;
  private final Trace trace;
  private final Bounds bounds;
  private final SecretOptions secrets;
  private final LoggingHost callbacks;
  private final BufferAllocator allocator = new RootAllocator();
  private final LoadingThread loader = new LoadingThread();
  private final OpenFiles openFiles = new OpenFiles();
  private @Nullable HostExchange host;
  private @Nullable Declarations declared;
  private @Nullable SourceSchema schema;
  private @Nullable StreamPlanner stream;
  private @Nullable ReferenceScan reference;
  private @Nullable PartitionBaseline baseline;
  private @Nullable Request only;
  private long started;

  SourceUnderTest(Target target, Trace trace) {
    this.target = target;
    this.trace = trace;
    bounds = new Bounds(target.sampleRows());
    secrets = new SecretOptions(target.options(), target.scratch());
    callbacks = new LoggingHost(openFiles, secrets);
  }

  /** Starts a check, and its clock. */
  void begin(@Nullable Request only) {
    this.only = only;
    restartClock();
    trace.request("");
  }

  /** Gives the next part of a check as much time as the first. */
  void restartClock() {
    started = System.nanoTime();
  }

  /** Returns the one scan to which this check is confined, if it is. */
  Optional<Request> only() {
    return Optional.ofNullable(only);
  }

  /** Returns whether this check may start more work than it must. */
  boolean hasTime() {
    return isWithin(bounds.time());
  }

  boolean isWithin(Duration time) {
    return System.nanoTime() - started < time.toNanos();
  }

  Target target() {
    return target;
  }

  Trace trace() {
    return trace;
  }

  Bounds bounds() {
    return bounds;
  }

  BufferAllocator allocator() {
    return allocator;
  }

  OpenFiles openFiles() {
    return openFiles;
  }

  SecretOptions secrets() {
    return secrets;
  }

  /** From here on, tasks get these options, and nothing shows them. */
  void learnSecrets(Set<String> names) {
    secrets.learn(names);
    trace.secrets(names);
  }

  LoggingHost callbacks() {
    return callbacks;
  }

  LoadingThread loader() {
    return loader;
  }

  /** Runs work that may be the first to load the library. */
  <T> T load(Supplier<T> work) {
    return trace.call("load", () -> loader.call(work));
  }

  /** Returns the host that offers every extension. */
  HostExchange host() {
    if (host == null) {
      Path file = target.sharedLibrary();
      StrictLibrary library = load(() -> new StrictLibrary(file, callbacks));
      host =
          new HostExchange(
              library,
              allocator,
              trace,
              Exchange.ALL_EXTENSIONS,
              false,
              FileIO.standard(),
              secrets);
    }
    return host;
  }

  Declarations declared() {
    if (declared == null) {
      trace.request("open the source");
      declared = Declarations.of(this);
    }
    return declared;
  }

  /** Returns the user's columns or else the source's, without those that cannot be read. */
  SourceSchema schema() {
    if (schema == null) {
      if (!declared().plansReads()) {
        return FileChecks.files(this).get(0).schema();
      }
      schema = learnSchema(host());
    }
    return schema;
  }

  /** Returns the columns that another host would read, which may lack Arrow's types. */
  SourceSchema schemaFor(HostExchange other) {
    return hasArrowTypes(other) == hasArrowTypes(host()) ? schema() : learnSchema(other);
  }

  private SourceSchema learnSchema(HostExchange asking) {
    trace.request("infer the schema");
    return readable(givenSchema(asking).orElseGet(() -> inferSchema(asking)));
  }

  /** Returns the user's columns, in the form in which a host asks this source for them. */
  Optional<SourceSchema> givenSchema(HostExchange asking) {
    return Optional.ofNullable(target.schema()).map(it -> hasArrowTypes(asking) ? it : it.basic());
  }

  private boolean hasArrowTypes(HostExchange asking) {
    return asking.offers(Extension.EXTENSION_ARROW_TYPES)
        && declared().has(Extension.EXTENSION_ARROW_TYPES);
  }

  SourceSchema inferSchema(HostExchange host) {
    try (SourceHandle source = host.driver().openSource(declared().source())) {
      return source.inferSchema().orElseGet(SourceSchema::of);
    }
  }

  static SourceSchema readable(SourceSchema schema) {
    if (schema.columns().isEmpty()) {
      throw new SkipException("it infers no schema, and no columns were given");
    }
    return new SourceSchema(schema.columns().stream().filter(Column::isSupported).toList());
  }

  BatchPlanner batch() {
    if (!declared().readsBatches()) {
      throw SkipException.undeclared("batch reads");
    }
    return new BatchPlanner(declared().source(), schema());
  }

  /** Returns the range that the stream had when it was first asked. */
  StreamPlanner stream() {
    if (!declared().readsStreams()) {
      throw SkipException.undeclared("streams");
    }
    if (stream == null) {
      stream = StreamPlanner.ofAvailable(host(), declared().source(), schema());
    }
    return stream;
  }

  /** Returns the most direct way to the source's rows. */
  Planner planner() {
    if (declared().readsBatches()) {
      return batch();
    }
    if (declared().readsStreams()) {
      return stream();
    }
    if (!declared().readsFiles()) {
      throw SkipException.undeclared("reads");
    }
    return FileChecks.files(this).get(0);
  }

  /** Plans all the rows. */
  Plan plan(Planner planner, HostExchange host) {
    trace.request(planner.describe(Request.PLAIN));
    return planner.plan(host, Request.PLAIN).plan();
  }

  ReferenceScan reference() {
    if (reference == null) {
      reference = new ReferenceScan(this, planner());
    }
    return reference;
  }

  PartitionBaseline baseline() {
    if (baseline == null) {
      baseline = PartitionBaseline.of(this);
    }
    return baseline;
  }
}
