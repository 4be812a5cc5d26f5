package dev.nativesource.internal.filter;

/** The rows for which a condition is true, and those for which it is false. The rest are null. */
final class Truth {
  final long[] yes;
  final long[] no;

  Truth(long[] yes, long[] no) {
    this.yes = yes;
    this.no = no;
  }

  /** Returns the truth that is null outside {@code known}, which includes {@code yes}. */
  static Truth among(long[] known, long[] yes) {
    return new Truth(yes, Masks.without(known, yes));
  }

  Truth not() {
    return new Truth(no, yes);
  }
}
