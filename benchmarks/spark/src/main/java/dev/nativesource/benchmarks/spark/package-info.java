/** The benchmarks that run inside Spark, and their peers. */
@NullMarked
package dev.nativesource.benchmarks.spark;

import org.jspecify.annotations.NullMarked;
