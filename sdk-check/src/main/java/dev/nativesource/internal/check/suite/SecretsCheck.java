package dev.nativesource.internal.check.suite;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.check.host.Plan;
import dev.nativesource.internal.check.host.Planner;
import dev.nativesource.internal.check.host.SecretOptions;
import dev.nativesource.internal.check.host.StreamPlanner;
import dev.nativesource.internal.check.rows.Counts;
import dev.nativesource.internal.driver.SourceDefinition;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.spi.Fault;
import java.util.HashMap;
import java.util.Map;

/**
 * Looks for the values of secret options in what hosts store, and in what the library says before
 * they know the names. The write checks look in what a sink gives them.
 */
final class SecretsCheck {
  private final SourceUnderTest subject;
  private final SecretOptions secrets;

  private SecretsCheck(SourceUnderTest subject) {
    this.subject = subject;
    secrets = subject.secrets();
  }

  static String run(SourceUnderTest subject) {
    Declarations declared = subject.declared();
    declared.require(Extension.EXTENSION_SECRETS);
    var check = new SecretsCheck(subject);
    if (check.secrets.ofSource().names().isEmpty()) {
      throw new SkipException("it was given no secret option");
    }
    int values = check.secrets.recognizable().size();
    if (values == 0) {
      throw new SkipException(
          "its secrets have fewer than %d characters, or are in other options too"
              .formatted(SecretOptions.SHORTEST));
    }
    check.inOpening(declared.source());
    if (declared.readsBatches()) {
      check.inPlan(subject.batch());
    }
    if (declared.readsStreams()) {
      StreamPlanner range = subject.stream();
      check.inText("an offset", range.start().json() + "\n" + range.end().json());
      check.inPlan(range);
    }
    if (declared.readsFiles() && !LocalPaths.dataFiles(declared.source().options(), 1).isEmpty()) {
      check.inPlan(FileChecks.files(subject).get(0));
    }
    return Counts.of(values, "value");
  }

  /** No option changes, since a wrong one could lock an account or send the secret elsewhere. */
  private void inOpening(SourceDefinition source) {
    subject.trace().request("open the source");
    inText("its log", subject.callbacks().logOf(() -> open(source)));

    Map<String, String> options = new HashMap<>(source.options());
    options.put("nativesource_no_such_option", "true");
    subject.trace().request("open the source with an unknown option");
    inText(
        "its log",
        subject.callbacks().logOf(() -> open(new SourceDefinition(source.name(), options))));
  }

  private void open(SourceDefinition source) {
    try {
      subject.host().driver().openSource(source).close();
    } catch (Fault fault) {
      if (fault.code() != ErrorCode.SOURCE_FAILED) {
        throw fault;
      }
      inText("its error", fault.reason());
    }
  }

  private void inPlan(Planner planner) {
    Plan plan = subject.plan(planner, subject.host());
    secrets.requireAbsent("the state of its reader", plan.state().toByteArray());
    plan.partitions().forEach(it -> secrets.requireAbsent("a partition", it.toByteArray()));
  }

  private void inText(String place, String text) {
    secrets.requireAbsent(place, text.getBytes(UTF_8));
  }
}
