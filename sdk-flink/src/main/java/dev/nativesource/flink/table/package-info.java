/** The SQL connector and the catalog {@code native}. */
@NullMarked
package dev.nativesource.flink.table;

import org.jspecify.annotations.NullMarked;
