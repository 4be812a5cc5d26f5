/**
 * Finds where a library breaks the contract. Start with {@link dev.nativesource.check.Conformance}.
 */
@NullMarked
package dev.nativesource.check;

import org.jspecify.annotations.NullMarked;
