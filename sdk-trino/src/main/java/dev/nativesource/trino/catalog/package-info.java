/** The tables that a catalog's properties define, and their columns as Trino sees them. */
@NullMarked
package dev.nativesource.trino.catalog;

import org.jspecify.annotations.NullMarked;
