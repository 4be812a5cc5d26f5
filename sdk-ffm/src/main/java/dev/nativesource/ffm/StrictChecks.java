package dev.nativesource.ffm;

import dev.nativesource.spi.Fault;

/**
 * Sees what a library hands over, at the points where the binding would forgive a fault. A method
 * refuses by throwing a {@link Fault}. Any thread may call it.
 */
interface StrictChecks {
  /** Takes whatever has one clear meaning. */
  StrictChecks LENIENT = new StrictChecks() {};

  /** Returns the fault for a status other than zero. It must read the text before it blocks. */
  default Fault failure(int status, long text) {
    return Native.failure(status, text);
  }

  /** Runs inside the sink, on whichever thread the library called that from. */
  default void reply(Thread caller) {}

  default void stream(long stream) {}

  default void array(String path, long array) {}

  /** Gets the address of a struct's release field after that callback has run. It never throws. */
  default void released(String type, long releaseField) {}
}
