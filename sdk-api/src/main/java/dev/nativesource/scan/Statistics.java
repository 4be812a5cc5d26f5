package dev.nativesource.scan;

import java.util.OptionalLong;

/**
 * A source's estimates for a scan. Choose a plan with them, never a result.
 *
 * @param bytes the size of the scan's rows and columns in memory
 */
public record Statistics(OptionalLong rows, OptionalLong bytes) {
  public static final Statistics UNKNOWN =
      new Statistics(OptionalLong.empty(), OptionalLong.empty());
}
