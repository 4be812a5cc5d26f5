/** Micro-batch reads, and a follower that copies them exactly once. */
@NullMarked
package dev.nativesource.stream;

import org.jspecify.annotations.NullMarked;
