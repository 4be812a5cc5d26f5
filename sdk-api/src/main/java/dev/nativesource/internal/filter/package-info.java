/** Evaluates predicates over Arrow buffers, a column at a time. Not API. */
@NullMarked
package dev.nativesource.internal.filter;

import org.jspecify.annotations.NullMarked;
