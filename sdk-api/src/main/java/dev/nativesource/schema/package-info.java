/** Columns, their types, and their Arrow forms. */
@NullMarked
package dev.nativesource.schema;

import org.jspecify.annotations.NullMarked;
