/** The {@code nativesource} command: a class for each subcommand, and the arguments they share. */
@NullMarked
package dev.nativesource.cli;

import org.jspecify.annotations.NullMarked;
