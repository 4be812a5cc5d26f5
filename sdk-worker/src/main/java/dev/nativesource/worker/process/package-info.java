/** Starts a JVM that only its parent can reach and that ends with it, and says how it ended. */
@NullMarked
package dev.nativesource.worker.process;

import org.jspecify.annotations.NullMarked;
