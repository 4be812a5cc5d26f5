package dev.nativesource.internal.check.run;

import dev.nativesource.check.Check;
import dev.nativesource.check.Report;
import dev.nativesource.check.Result;
import dev.nativesource.internal.check.request.Shrinker;
import dev.nativesource.internal.check.suite.CheckRunner;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs checks in order, and skips those that build on one that failed. */
public final class Schedule {
  /** Each attempt that crashes costs a new JVM. */
  private static final int SHRINK_ATTEMPTS = 20;

  private final Supplier<CheckRunner> runners;

  /** Each runner that it gets stands for a process of its own. */
  public Schedule(Supplier<CheckRunner> runners) {
    this.runners = runners;
  }

  /** Returns the check whose failure would only be found again by this one, or make it unsafe. */
  private static @Nullable Check basis(Check check) {
    return switch (check) {
      case SYMBOLS -> null;
      case ABI_VERSION -> Check.SYMBOLS;
      case ERROR_TEXTS, OPEN, SCRATCH -> Check.ABI_VERSION;
      case CATALOG, SCHEMA, THREADS -> Check.OPEN;
      case ARROW_SCHEMA, BATCHES, STREAM_REPLAY, FILE_RANGES, FILE_HINTS, SECRETS -> Check.SCHEMA;
      case REREAD, EXTENSIONS -> Check.BATCHES;
      case CONCURRENT_READS, FRESH_PROCESS, HANDLES, PROJECTIONS, LIMITS, PREDICATES, METRICS ->
          Check.REREAD;
      case EXACT_FILTERS, UNKNOWN_FIELDS, VERSION_1_HOST, STATISTICS, HOST_READS -> Check.REREAD;
      case NESTED_FIELDS, AGGREGATES, TOP_N, RUNTIME_FILTERS, PARTITION_LAYOUT -> Check.REREAD;
      case ADMISSION_CONTROL -> Check.STREAM_REPLAY;
      case APPEND, FILE_WRITES -> Check.SCRATCH;
      case HOST_WRITES -> Check.FILE_WRITES;
      case ABORT, OVERWRITE, EPOCHS -> Check.APPEND;
    };
  }

  public Report run(Set<Check> wanted, Consumer<Result> listener) {
    Set<Check> checks = EnumSet.noneOf(Check.class);
    for (Check check : wanted) {
      for (Check needed = check; needed != null; needed = basis(needed)) {
        checks.add(needed);
      }
    }
    List<Result> results = new ArrayList<>();
    Map<Check, Check> causes = new EnumMap<>(Check.class);
    try (CheckRunner first = runners.get();
        CheckRunner second = runners.get()) {
      for (Check check : checks) {
        Check cause = causes.get(basis(check));
        Result result =
            cause == null
                ? perform(check, first, second)
                : new Result(check, Result.Status.SKIPPED, cause + " failed", "");
        if (cause != null || result.status() == Result.Status.FAILED) {
          causes.put(check, cause == null ? check : cause);
        }
        results.add(result);
        listener.accept(result);
      }
    }
    return new Report(results);
  }

  private static Result perform(Check check, CheckRunner first, CheckRunner second) {
    CheckRunner.Outcome outcome = first.perform(CheckRunner.Job.of(check));
    if (outcome.handoff() != null) {
      return second.perform(new CheckRunner.Job(check, null, outcome.handoff())).result();
    }
    if (outcome.fatal() == null) {
      return outcome.result();
    }
    return Shrinker.shrink(
        outcome.fatal(),
        outcome.result(),
        SHRINK_ATTEMPTS,
        scan ->
            Optional.of(first.perform(new CheckRunner.Job(check, scan, null)))
                .filter(attempt -> scan.equals(attempt.fatal()))
                .map(CheckRunner.Outcome::result));
  }
}
