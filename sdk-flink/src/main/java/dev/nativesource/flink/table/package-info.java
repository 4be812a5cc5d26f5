/** The SQL connector {@code native}. */
@NullMarked
package dev.nativesource.flink.table;

import org.jspecify.annotations.NullMarked;
