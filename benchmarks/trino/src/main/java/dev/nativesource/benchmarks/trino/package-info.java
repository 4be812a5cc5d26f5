/** The Trino connector's page source, against a plain Java scan. */
@NullMarked
package dev.nativesource.benchmarks.trino;

import org.jspecify.annotations.NullMarked;
