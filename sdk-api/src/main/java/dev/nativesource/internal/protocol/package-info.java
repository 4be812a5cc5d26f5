/** Speaks the contract's messages with a library's handles. */
@NullMarked
package dev.nativesource.internal.protocol;

import org.jspecify.annotations.NullMarked;
