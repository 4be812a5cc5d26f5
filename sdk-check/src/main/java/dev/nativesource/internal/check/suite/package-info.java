/** The checks themselves. They run in the process that holds the library. */
@NullMarked
package dev.nativesource.internal.check.suite;

import org.jspecify.annotations.NullMarked;
