/**
 * The stored forms of partitions, factories and commit messages. Java serialization has recorded
 * this package's name, so it stays.
 */
@NullMarked
package dev.nativesource.internal.protocol;

import org.jspecify.annotations.NullMarked;
