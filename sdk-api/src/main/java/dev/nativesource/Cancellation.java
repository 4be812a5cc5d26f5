package dev.nativesource;

import dev.nativesource.error.CancelledException;
import java.util.function.BooleanSupplier;

/**
 * A signal that stops reads and writes. Thread-safe. The library sees it through {@code
 * is_interrupted}, and the stopped call throws {@link CancelledException}. Interrupting the calling
 * thread has the same effect.
 */
public final class Cancellation {
  private final BooleanSupplier condition;
  private volatile boolean cancelled;

  /** Creates a signal that only {@link #cancel} raises. */
  public Cancellation() {
    this(() -> false);
  }

  private Cancellation(BooleanSupplier condition) {
    this.condition = condition;
  }

  /**
   * Creates a signal that is also raised while a condition holds, such as an engine's own flag. The
   * library's threads poll the condition, so it must be quick and thread-safe.
   */
  public static Cancellation when(BooleanSupplier condition) {
    return new Cancellation(condition);
  }

  /** Raises the signal for good. It does not wait for the work to stop. */
  public void cancel() {
    cancelled = true;
  }

  public boolean isCancelled() {
    return cancelled || condition.getAsBoolean();
  }
}
