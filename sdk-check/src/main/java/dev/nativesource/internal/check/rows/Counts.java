package dev.nativesource.internal.check.rows;

import java.util.Locale;

/** Spells numbers of things. */
public final class Counts {
  private Counts() {}

  public static String of(long count, String thing) {
    return String.format(Locale.ROOT, count == 1 ? "%,d %s" : "%,d %ss", count, thing);
  }
}
