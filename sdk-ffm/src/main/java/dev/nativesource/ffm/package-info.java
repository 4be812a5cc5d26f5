/** Runs libraries in this process, through the foreign function and memory API. */
@NullMarked
package dev.nativesource.ffm;

import org.jspecify.annotations.NullMarked;
