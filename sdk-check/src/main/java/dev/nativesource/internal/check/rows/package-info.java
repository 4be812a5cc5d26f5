/** Rows in the plain types of the contract, and ways to compare them in any order. */
@NullMarked
package dev.nativesource.internal.check.rows;

import org.jspecify.annotations.NullMarked;
