package dev.nativesource.internal.check.suite;

import java.io.Serial;

/** Ends a check that does not apply, or that can reach no verdict. */
final class Skip extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  Skip(String reason) {
    super(reason);
  }

  static Skip undeclared(String feature) {
    return new Skip("it does not declare " + feature);
  }

  static Skip tooLarge() {
    return new Skip("the source is too large for a verdict with this size of sample");
  }
}
