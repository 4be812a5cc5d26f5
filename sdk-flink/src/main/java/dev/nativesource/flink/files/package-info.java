/** Lends Flink's file systems to libraries. */
@NullMarked
package dev.nativesource.flink.files;

import org.jspecify.annotations.NullMarked;
