package dev.nativesource.internal.value;

import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** Keeps the dates of a column, which repeat and take several divisions each. Not thread-safe. */
final class DateCache {
  /** Eleven years fit without a collision. */
  private static final int MAX_SIZE = 4096;

  private final int[] days;
  private final @Nullable LocalDate[] dates;

  /** A short first batch suggests a short read, which gets a small cache. */
  DateCache(int rows) {
    int size = Integer.highestOneBit(Math.min(rows, MAX_SIZE / 16)) * 16;
    days = new int[size];
    dates = new LocalDate[size];
  }

  LocalDate get(int day) {
    int slot = day & (dates.length - 1);
    LocalDate date = dates[slot];
    if (date == null || days[slot] != day) {
      date = LocalDate.ofEpochDay(day);
      dates[slot] = date;
      days[slot] = day;
    }
    return date;
  }
}
