/** Runs work on other threads, and brings its failures back. */
@NullMarked
package dev.nativesource.internal.concurrent;

import org.jspecify.annotations.NullMarked;
