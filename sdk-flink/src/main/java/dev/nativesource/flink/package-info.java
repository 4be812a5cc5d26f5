/** What the Flink source, sink and table factory share. */
@NullMarked
package dev.nativesource.flink;

import org.jspecify.annotations.NullMarked;
