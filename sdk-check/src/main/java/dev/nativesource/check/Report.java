package dev.nativesource.check;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** The results of a run, in the order of its checks. An immutable value. */
public record Report(List<Result> results) {
  public Report {
    results = List.copyOf(results);
  }

  public List<Result> withStatus(Result.Status status) {
    return results.stream().filter(result -> result.status() == status).toList();
  }

  /** Returns whether no check failed. */
  public boolean passed() {
    return withStatus(Result.Status.FAILED).isEmpty();
  }

  /**
   * Ends a test in any framework if a check failed.
   *
   * @throws AssertionError with each failure and its request
   */
  public void assertPassed() {
    if (!passed()) {
      throw new AssertionError(
          withStatus(Result.Status.FAILED).stream()
              .map(Result::toString)
              .collect(joining("\n", "The source breaks the contract:\n", "")));
    }
  }

  @Override
  public String toString() {
    return results.stream().map(Result::toString).collect(joining("\n"));
  }
}
