/**
 * Finds a library's driver, and guards each of its handles against overlapping calls and use after
 * close.
 */
@NullMarked
package dev.nativesource.internal.connection;

import org.jspecify.annotations.NullMarked;
