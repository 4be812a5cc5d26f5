/** The one door from the API's static methods to the runtime. */
@NullMarked
package dev.nativesource.internal.entry;

import org.jspecify.annotations.NullMarked;
