package dev.nativesource.internal.check.suite;

import dev.nativesource.internal.wire.Extensions.Extension;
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

  static Skip unlisted(String handle, Extension extension) {
    return new Skip("its " + handle + " does not list the extension " + Declared.words(extension));
  }

  static Skip noRows() {
    return new Skip("it has no rows to compare");
  }

  static Skip unreadable() {
    return new Skip("its calls succeeded, but the rows cannot be read back");
  }

  static Skip tooLarge() {
    return new Skip("the source is too large for a verdict with this size of sample");
  }
}
