/** Measures each figure of docs/performance.md beside its peer. Run it with benchmarks/run. */
@NullMarked
package dev.nativesource.benchmarks;

import org.jspecify.annotations.NullMarked;
