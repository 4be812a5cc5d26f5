package dev.nativesource.flink.row;

/** Flink and Arrow both define a time within one day, and neither checks it. */
final class TimeOfDay {
  private static final int MILLISECONDS_PER_DAY = 86_400_000;

  private TimeOfDay() {}

  static int check(int milliseconds, String column) {
    if (milliseconds < 0 || milliseconds >= MILLISECONDS_PER_DAY) {
      throw new ArithmeticException(
          "Column %s holds a time %d milliseconds from midnight, which is not within a day"
              .formatted(column, milliseconds));
    }
    return milliseconds;
  }
}
