/**
 * Arrow's IPC stream format, to and from the SPI's buffer trees. Arrow's own reader and writer need
 * vectors, which some encodings lack, and trust what they read.
 */
@NullMarked
package dev.nativesource.worker.ipc;

import org.jspecify.annotations.NullMarked;
