package dev.nativesource.internal.driver;

/** An object in a library. Its calls must not overlap, and it is closed once. */
public interface Handle extends AutoCloseable {
  /** Returns what it is, for messages, such as "batch reader". */
  String kind();

  /** Returns whether it has ended with its worker. */
  boolean isLost();

  @Override
  void close();
}
