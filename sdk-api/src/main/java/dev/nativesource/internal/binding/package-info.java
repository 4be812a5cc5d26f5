/** The rules on names and types that binding and evaluation share. Not API. */
@NullMarked
package dev.nativesource.internal.binding;

import org.jspecify.annotations.NullMarked;
