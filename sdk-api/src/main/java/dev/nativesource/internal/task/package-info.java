/** The tasks that libraries ask about through {@code is_interrupted}. */
@NullMarked
package dev.nativesource.internal.task;

import org.jspecify.annotations.NullMarked;
