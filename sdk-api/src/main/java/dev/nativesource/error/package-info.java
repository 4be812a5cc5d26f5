/** The exceptions of the SDK, and their stable codes. */
@NullMarked
package dev.nativesource.error;

import org.jspecify.annotations.NullMarked;
