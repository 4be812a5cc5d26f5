/** The source handle, from which all others are opened. */
@NullMarked
package dev.nativesource.internal.source;

import org.jspecify.annotations.NullMarked;
