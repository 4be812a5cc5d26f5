/**
 * The driver for libraries with the six functions and the messages of version 1. No other package
 * names a message.
 */
@NullMarked
package dev.nativesource.internal.messages;

import org.jspecify.annotations.NullMarked;
