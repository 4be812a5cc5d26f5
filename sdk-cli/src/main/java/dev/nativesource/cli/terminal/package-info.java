/** What people read: escaped text, aligned columns and log lines. */
@NullMarked
package dev.nativesource.cli.terminal;

import org.jspecify.annotations.NullMarked;
