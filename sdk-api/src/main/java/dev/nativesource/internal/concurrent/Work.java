package dev.nativesource.internal.concurrent;

import java.io.IOException;

/** Something that a store is asked to do. */
public interface Work<T> {
  T run() throws IOException;
}
