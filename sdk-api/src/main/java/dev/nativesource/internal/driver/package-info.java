/**
 * The seam between the runtime and a library's binary interface. Everything here is a Java value,
 * and every failure a {@link dev.nativesource.spi.Fault}. The runtime keeps the order of calls, so
 * a driver only translates them.
 */
@NullMarked
package dev.nativesource.internal.driver;

import org.jspecify.annotations.NullMarked;
