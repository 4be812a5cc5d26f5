/** The file systems that a host lends to its libraries. */
@NullMarked
package dev.nativesource.io;

import org.jspecify.annotations.NullMarked;
