/** Orders the checks, and keeps them going in workers that a library may crash. */
@NullMarked
package dev.nativesource.internal.check.run;

import org.jspecify.annotations.NullMarked;
