package dev.nativesource.internal.loading;

import dev.nativesource.discovery.Isolation;
import dev.nativesource.spi.Backend;
import dev.nativesource.spi.Fault;

/**
 * Supplies backends that run libraries in other processes. It is a service of its own, so that a
 * JVM which is too old for the in-process backend can find it without loading that.
 */
public interface Isolator {
  /** Starts nothing yet, but throws a {@link Fault} if no worker could start. */
  Backend backend(Isolation isolation);
}
