package dev.nativesource.internal.check.rows;

import java.util.Locale;

/** Spells numbers of things. */
public final class Counts {
  private Counts() {}

  public static String of(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  public static String of(long count, String thing) {
    return of(count) + " " + thing + (count == 1 ? "" : "s");
  }
}
