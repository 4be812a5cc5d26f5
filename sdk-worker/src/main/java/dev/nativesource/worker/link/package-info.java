/**
 * What a host and its worker say to each other: frames on a socket, and batches in shared memory.
 */
@NullMarked
package dev.nativesource.worker.link;

import org.jspecify.annotations.NullMarked;
