/** Lends Trino's file system to libraries. */
@NullMarked
package dev.nativesource.trino.files;

import org.jspecify.annotations.NullMarked;
