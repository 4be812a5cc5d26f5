/** Calls C functions and is called by them, on any Java. It knows nothing of Arrow or sources. */
@NullMarked
package dev.nativesource.ffm.linker;

import org.jspecify.annotations.NullMarked;
