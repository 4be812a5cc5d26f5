package dev.nativesource.io;

import java.io.IOException;

/** Something that a store is asked to do. */
interface Work<T> {
  T run() throws IOException;
}
