/** What a source's tasks measure. */
@NullMarked
package dev.nativesource.metric;

import org.jspecify.annotations.NullMarked;
