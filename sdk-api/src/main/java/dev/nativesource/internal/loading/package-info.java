/** Loads each library once, in a JVM that can run it. */
@NullMarked
package dev.nativesource.internal.loading;

import org.jspecify.annotations.NullMarked;
