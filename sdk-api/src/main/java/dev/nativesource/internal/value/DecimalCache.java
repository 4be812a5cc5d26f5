package dev.nativesource.internal.value;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Keeps the small decimals of a column, such as rates and quantities. Not thread-safe. */
final class DecimalCache {
  private static final int MAX_SIZE = 8192;

  private final int scale;
  private final @Nullable BigDecimal[] decimals;

  /** A short first batch suggests a short read, which gets a small cache. */
  DecimalCache(int scale, int rows) {
    this.scale = scale;
    decimals = new BigDecimal[Math.min(rows, MAX_SIZE / 16) * 16];
  }

  BigDecimal get(long unscaled) {
    if (unscaled < 0 || unscaled >= decimals.length) {
      return BigDecimal.valueOf(unscaled, scale);
    }
    BigDecimal decimal = decimals[(int) unscaled];
    if (decimal == null) {
      decimal = BigDecimal.valueOf(unscaled, scale);
      decimals[(int) unscaled] = decimal;
    }
    return decimal;
  }
}
