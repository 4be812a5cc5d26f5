package dev.nativesource.internal.check.suite;

import dev.nativesource.error.ErrorCode;
import dev.nativesource.internal.check.host.HostExchange;
import dev.nativesource.internal.check.host.LocalStore;
import dev.nativesource.spi.Fault;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs some work through the host's files, each time with a store of its own.
 *
 * @param request names the work in a failure
 * @param writable the one directory that may change, if any
 * @param work closes every handle that it opens
 */
record HostRuns<T>(
    SourceUnderTest subject,
    String request,
    @Nullable Path writable,
    BiFunction<HostExchange, LocalStore, T> work) {
  private static final int FAILURES = 16;

  /** What a run gave, and the store that served it. */
  record Run<T>(T result, LocalStore files) {}

  /** Runs without a failure, at locations that start with this authority. */
  Run<T> at(String authority) {
    var files = new LocalStore(authority, writable, LocalStore.NONE);
    subject.trace().request(request);
    try {
      T result = run(files);
      requireClosed();
      return new Run<>(result, files);
    } catch (Fault fault) {
      throw fault.code() == ErrorCode.SOURCE_FAILED && files.requests() == 0
          ? Fault.violation("it never asked the host for the location, and said: " + fault.reason())
          : fault;
    }
  }

  /**
   * Runs again, and fails one request each time, from the first to the last. A library may get over
   * a failure, as by trying again.
   *
   * @param judge gets the result of a run that reported no error, and words for when that was
   * @return how many requests it has failed
   */
  int failing(Run<T> sound, BiConsumer<T, String> judge) {
    int last = sound.files().requests() - 1;
    int failures = 0;
    for (int number :
        IntStream.rangeClosed(0, FAILURES)
            .map(i -> last - last * i / FAILURES)
            .distinct()
            .toArray()) {
      if (failures > 0 && !subject.hasTime()) {
        break;
      }
      var files = new LocalStore(HostFileChecks.HOST, writable, number);
      subject.trace().request(request + ", which fails its request " + (number + 1));
      Optional<T> result = unlessReported(files);
      String failed = files.failed().orElse(null);
      if (failed != null) {
        failures++;
        result.ifPresent(it -> judge.accept(it, "and no error, when " + failed + " failed"));
      }
      requireClosed();
    }
    return failures;
  }

  private Optional<T> unlessReported(LocalStore files) {
    try {
      return Optional.of(run(files));
    } catch (Fault fault) {
      if (fault.code() == ErrorCode.FILE_ACCESS_FAILED) {
        return Optional.empty();
      }
      throw fault.code() == ErrorCode.SOURCE_FAILED && files.failed().isPresent()
          ? Fault.violation(
              "when %s failed, its error left out the host's text: %s"
                  .formatted(files.failed().get(), fault.reason()))
          : fault;
    }
  }

  private T run(LocalStore files) {
    subject.openFiles().forget();
    return work.apply(subject.host().lending(files), files);
  }

  private void requireClosed() {
    Optional<String> open = subject.openFiles().leftOpen();
    if (open.isPresent()) {
      throw Fault.violation("it left " + open.get() + " open when its handle closed");
    }
  }
}
