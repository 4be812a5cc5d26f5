package dev.nativesource.internal.concurrent;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Throws on this thread what another has caught. Each method returns if there is no failure. */
public final class Failures {
  private Failures() {}

  /** Throws a failure as it is, unless it is a checked one. */
  public static void rethrowUnchecked(@Nullable Throwable failure) {
    if (failure instanceof Error error) {
      throw error;
    }
    if (failure instanceof RuntimeException unchecked) {
      throw unchecked;
    }
  }

  /** Throws a failure as it is, or in an IOException if it is another checked one. */
  public static void rethrow(@Nullable Throwable failure) throws IOException {
    rethrowUnchecked(failure);
    if (failure != null) {
      throw failure instanceof IOException checked ? checked : new IOException(failure);
    }
  }
}
