/**
 * Checks arrays against the schema, and converts any encoding to the plain one of the declared
 * type.
 */
@NullMarked
package dev.nativesource.internal.decode;

import org.jspecify.annotations.NullMarked;
