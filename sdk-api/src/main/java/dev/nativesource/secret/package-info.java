/** The values of secret options. */
@NullMarked
package dev.nativesource.secret;

import org.jspecify.annotations.NullMarked;
