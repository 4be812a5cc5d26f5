/** Runs writes, and holds the contract's rules for aborting them. */
@NullMarked
package dev.nativesource.internal.write;

import org.jspecify.annotations.NullMarked;
