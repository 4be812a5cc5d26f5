/**
 * The backend that forwards each call to a worker. It runs on Java 17, and trusts no byte that a
 * worker sends.
 */
@NullMarked
package dev.nativesource.worker.host;

import org.jspecify.annotations.NullMarked;
