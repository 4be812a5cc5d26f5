/** A Trino connector whose tables are native sources. */
@NullMarked
package dev.nativesource.trino;

import org.jspecify.annotations.NullMarked;
