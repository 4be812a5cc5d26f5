/** The program of a worker, which makes the forwarded calls through the in-process backend. */
@NullMarked
package dev.nativesource.worker.guest;

import org.jspecify.annotations.NullMarked;
