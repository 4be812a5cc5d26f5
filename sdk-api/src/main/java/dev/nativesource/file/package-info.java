/**
 * Sources that decode and encode single files, for a host that lists, splits and commits files
 * itself.
 */
@NullMarked
package dev.nativesource.file;

import org.jspecify.annotations.NullMarked;
