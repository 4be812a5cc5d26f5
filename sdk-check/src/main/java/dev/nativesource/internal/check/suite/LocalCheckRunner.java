package dev.nativesource.internal.check.suite;

import dev.nativesource.check.Check;
import dev.nativesource.check.Result;
import dev.nativesource.error.NativeSourceException;
import dev.nativesource.internal.check.host.SecretOptions;
import dev.nativesource.internal.check.host.Trace;
import dev.nativesource.spi.Fault;

/** Runs checks in this process, which a library may therefore end. Not thread-safe. */
public final class LocalCheckRunner implements CheckRunner {
  private final SourceUnderTest subject;

  public LocalCheckRunner(Target target, Trace.Listener listener) {
    subject = new SourceUnderTest(target, new Trace(listener));
  }

  @Override
  public Outcome perform(Job job) {
    Outcome outcome = attempt(job);
    Result result = outcome.result();
    SecretOptions secrets = subject.secrets();
    // A short secret would garble the counts of a check that passed, which quotes no option.
    return result.status() == Result.Status.PASSED
        ? outcome
        : Outcome.of(
            job.check(),
            result.status(),
            secrets.redact(result.detail()),
            secrets.redact(result.request()));
  }

  private Outcome attempt(Job job) {
    subject.begin(job.only());
    try {
      return job.handoff() == null
          ? start(job.check())
          : passed(job.check(), Handoff.fromBytes(job.handoff()).resume(subject));
    } catch (SkipException skip) {
      return Outcome.of(job.check(), Result.Status.SKIPPED, String.valueOf(skip.getMessage()), "");
    } catch (RuntimeException e) {
      String detail =
          e instanceof Fault || e instanceof NativeSourceException
              ? String.valueOf(e.getMessage())
              : e.toString();
      return Outcome.of(job.check(), Result.Status.FAILED, detail, subject.trace().request());
    }
  }

  private Outcome start(Check check) {
    return switch (check) {
      case SYMBOLS -> passed(check, InterfaceChecks.symbols(subject));
      case ABI_VERSION -> passed(check, InterfaceChecks.abiVersion(subject));
      case ERROR_TEXTS -> passed(check, InterfaceChecks.errorTexts(subject));
      case OPEN -> passed(check, InterfaceChecks.open(subject));
      case CATALOG -> passed(check, CatalogCheck.run(subject));
      case SCHEMA -> passed(check, InterfaceChecks.schema(subject));
      case ARROW_SCHEMA -> passed(check, ArrowSchemaCheck.run(subject));
      case BATCHES -> passed(check, PartitionChecks.batches(subject));
      case REREAD -> passed(check, PartitionChecks.reread(subject));
      case CONCURRENT_READS -> passed(check, PartitionChecks.concurrentReads(subject));
      case FRESH_PROCESS -> halfway(check, PartitionChecks.freshProcess(subject));
      case HANDLES -> passed(check, HandleChecks.handles(subject));
      case UNKNOWN_FIELDS -> passed(check, CompatibilityChecks.unknownFields(subject));
      case EXTENSIONS -> passed(check, CompatibilityChecks.extensions(subject));
      case VERSION_1_HOST -> passed(check, VersionOneCheck.run(subject));
      case PROJECTIONS -> passed(check, PushdownChecks.projections(subject));
      case LIMITS -> passed(check, PushdownChecks.limits(subject));
      case PREDICATES -> passed(check, PushdownChecks.predicates(subject));
      case EXACT_FILTERS -> passed(check, PushdownChecks.exactFilters(subject));
      case NESTED_FIELDS -> passed(check, PushdownChecks.nestedFields(subject));
      case AGGREGATES -> passed(check, PushdownChecks.aggregates(subject));
      case TOP_N -> passed(check, PushdownChecks.topN(subject));
      case RUNTIME_FILTERS -> passed(check, PushdownChecks.runtimeFilters(subject));
      case PARTITION_LAYOUT -> passed(check, PushdownChecks.layout(subject));
      case SECRETS -> passed(check, SecretsCheck.run(subject));
      case STATISTICS -> passed(check, PushdownChecks.statistics(subject));
      case METRICS -> passed(check, PartitionChecks.metrics(subject));
      case STREAM_REPLAY -> halfway(check, StreamChecks.replay(subject));
      case ADMISSION_CONTROL -> passed(check, StreamChecks.admissionControl(subject));
      case FILE_RANGES -> passed(check, FileChecks.ranges(subject));
      case FILE_HINTS -> passed(check, FileChecks.hints(subject));
      case HOST_READS -> passed(check, HostFileChecks.reads(subject));
      case SCRATCH -> passed(check, WriteChecks.scratch(subject));
      case APPEND -> passed(check, WriteChecks.append(subject));
      case ABORT -> passed(check, WriteChecks.abort(subject));
      case OVERWRITE -> passed(check, WriteChecks.overwrite(subject));
      case EPOCHS -> halfway(check, WriteChecks.epochs(subject));
      case FILE_WRITES -> passed(check, FileChecks.writes(subject));
      case HOST_WRITES -> passed(check, HostFileChecks.writes(subject));
      case THREADS -> passed(check, HandleChecks.threads(subject));
    };
  }

  private static Outcome passed(Check check, String detail) {
    return Outcome.of(check, Result.Status.PASSED, detail, "");
  }

  private static Outcome halfway(Check check, Handoff rest) {
    return new Outcome(passed(check, "").result(), rest.toBytes(), null);
  }

  /** A library is never unloaded, and the sample is freed with the process. */
  @Override
  public void close() {
    subject.loader().dismiss();
  }
}
