/** The types of the contract, and their Arrow forms. */
@NullMarked
package dev.nativesource.schema;

import org.jspecify.annotations.NullMarked;
