/** The rules on names and types that binding and evaluation share. Not API. */
@NullMarked
package dev.nativesource.internal.filter.types;

import org.jspecify.annotations.NullMarked;
