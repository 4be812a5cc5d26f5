/** INSERT: the coordinator's writer and a worker's sink. */
@NullMarked
package dev.nativesource.trino.write;

import org.jspecify.annotations.NullMarked;
