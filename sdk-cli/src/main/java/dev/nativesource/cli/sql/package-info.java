/** Turns the SQL of a command line into predicates and column names. */
@NullMarked
package dev.nativesource.cli.sql;

import org.jspecify.annotations.NullMarked;
