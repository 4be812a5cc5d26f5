package dev.nativesource.cli.sql;

import dev.nativesource.predicate.Expression;
import dev.nativesource.predicate.Predicate;

/** Translates the LIKE patterns that are an equality, a prefix, a suffix or an infix. */
final class LikePattern {
  private LikePattern() {}

  static Predicate match(Expression subject, String pattern, String escape) {
    if (escape.length() != 1) {
      throw new IllegalArgumentException("ESCAPE needs one character but found '" + escape + "'");
    }
    var text = new StringBuilder();
    boolean openStart = false;
    boolean openEnd = false;
    for (int i = 0; i < pattern.length(); i++) {
      char next = pattern.charAt(i);
      if (next == escape.charAt(0)) {
        if (++i == pattern.length() || ("%_" + escape).indexOf(pattern.charAt(i)) < 0) {
          throw refuse(pattern, escape + " must be followed by %, _ or itself");
        }
        next = pattern.charAt(i);
      } else if (next == '%') {
        openStart |= text.isEmpty();
        openEnd = !text.isEmpty();
        continue;
      } else if (next == '_') {
        throw refuse(pattern, "_ is a wildcard. Write " + escape + "_ for an underscore");
      }
      if (openEnd) {
        throw refuse(pattern, "% may stand only at the start and at the end");
      }
      text.append(next);
    }
    String part = text.toString();
    if (openStart) {
      return openEnd ? subject.contains(part) : subject.endsWith(part);
    }
    return openEnd ? subject.startsWith(part) : subject.equalTo(part);
  }

  private static IllegalArgumentException refuse(String pattern, String reason) {
    return new IllegalArgumentException("LIKE '" + pattern + "' is not supported: " + reason);
  }
}
