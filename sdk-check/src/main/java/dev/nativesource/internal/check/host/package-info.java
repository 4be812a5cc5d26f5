/** A host that repairs nothing, so that the checks see a library's own answers and rows. */
@NullMarked
package dev.nativesource.internal.check.host;

import org.jspecify.annotations.NullMarked;
