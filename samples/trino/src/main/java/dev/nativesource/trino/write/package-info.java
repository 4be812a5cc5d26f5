/** INSERT: the coordinator's writer and the workers' sinks. */
@NullMarked
package dev.nativesource.trino.write;

import org.jspecify.annotations.NullMarked;
