/** Examines the libraries that go into a package. */
@NullMarked
package dev.nativesource.cli.library;

import org.jspecify.annotations.NullMarked;
