package dev.nativesource.internal.check.suite;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.ffm.StrictLibrary;
import dev.nativesource.internal.check.host.HostExchange;
import dev.nativesource.internal.check.rows.Counts;
import dev.nativesource.internal.driver.SourceDefinition;
import dev.nativesource.internal.wire.Extensions.Extension;
import dev.nativesource.internal.wire.Messages;
import dev.nativesource.internal.wire.Messages.OpenRequest;
import dev.nativesource.spi.Fault;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The checks that come before any row. */
final class InterfaceChecks {
  private static final String LAST_ERROR = "spark_ds_last_error";

  private InterfaceChecks() {}

  static String symbols(SourceUnderTest subject) {
    subject.trace().request("load the library");
    Path file = subject.target().sharedLibrary();
    List<String> missing = subject.load(() -> StrictLibrary.missingFunctions(file));
    if (missing.isEmpty()) {
      return "all six functions";
    }
    if (missing.equals(List.of(LAST_ERROR))) {
      return "all but " + LAST_ERROR + ", which is optional";
    }
    // The binding's refusal also tells of a library that has another interface.
    subject.host();
    throw Fault.violation("it does not export " + String.join(", ", missing));
  }

  static String abiVersion(SourceUnderTest subject) {
    subject.trace().request("spark_ds_abi_version");
    subject.host();
    return "version 1";
  }

  static String errorTexts(SourceUnderTest subject) {
    HostExchange host = subject.host();
    subject.trace().request("open a kind of object that version 1 lacks");
    if (!isRefused(() -> host.driver().open(OpenRequest.newBuilder()).close())) {
      throw new SkipException("it refuses nothing that the checker can ask for");
    }
    Supplier<String> lastError =
        () -> subject.trace().call(LAST_ERROR, () -> String.valueOf(host.library().lastError()));
    String text = lastError.get();
    subject.trace().request("fail on one thread, and open an unknown source on another");
    var unknown = new SourceDefinition("no_such_source", Map.of());
    String other =
        Threads.call(
            () -> {
              isRefused(() -> host.driver().openSource(unknown).close());
              return lastError.get();
            });
    String later = lastError.get();
    if (!later.equals(text)) {
      throw Fault.violation(
          "another thread's call changed this thread's error text from '%s' to '%s'"
              .formatted(text, later));
    }
    // Two equal texts could still be one.
    return "a refusal has a text" + (other.equals(text) ? "" : ", which belongs to its thread");
  }

  /** Returns whether the library reported a failure in good form. */
  static boolean isRefused(Runnable request) {
    try {
      request.run();
      return false;
    } catch (Fault fault) {
      if (fault.code() != ErrorCode.SOURCE_FAILED) {
        throw fault;
      }
      return true;
    }
  }

  static String open(SourceUnderTest subject) {
    Declarations declared = subject.declared();
    List<String> operations = new ArrayList<>();
    declared.capabilities().stream()
        .filter(
            capability ->
                capability != Messages.Capability.UNRECOGNIZED && capability.getNumber() > 0)
        .forEach(capability -> operations.add(Declarations.words(capability)));
    if (declared.has(Extension.EXTENSION_FILE_FORMAT)) {
      operations.add(Declarations.words(Extension.EXTENSION_FILE_FORMAT));
    }
    if (declared.catalog() != null) {
      operations.add(Declarations.words(Extension.EXTENSION_CATALOG));
    }
    if (operations.isEmpty()) {
      throw Fault.violation("it declares no capability, so a host refuses everything");
    }
    return String.join(", ", operations)
        + (declared.remark().isEmpty() ? "" : "; " + subject.secrets().redact(declared.remark()));
  }

  static String schema(SourceUnderTest subject) {
    if (!subject.declared().plansReads() && !subject.declared().readsFiles()) {
      throw SkipException.undeclared("reads");
    }
    if (subject.declared().plansReads() && subject.target().schema() != null) {
      throw new SkipException("the columns were given, so it is not asked for them");
    }
    return Counts.of(subject.schema().columns().size(), "readable column");
  }
}
