package dev.nativesource.internal.check.suite;

import dev.nativesource.internal.wire.Extensions.Extension;
import java.io.Serial;

/** Ends a check that does not apply, or that can reach no verdict. */
final class SkipException extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  SkipException(String reason) {
    super(reason);
  }

  static SkipException undeclared(String feature) {
    return new SkipException("it does not declare " + feature);
  }

  static SkipException unlisted(String handle, Extension extension) {
    return new SkipException(
        "its " + handle + " does not list the extension " + Declarations.words(extension));
  }

  static SkipException noRows() {
    return new SkipException("it has no rows to compare");
  }

  static SkipException noLocalFile() {
    return new SkipException("the option path names no local file, nor a directory of them");
  }

  static SkipException unreadable() {
    return new SkipException("its calls succeeded, but the rows cannot be read back");
  }

  static SkipException tooLarge() {
    return new SkipException("the source is too large for a verdict with this size of sample");
  }
}
