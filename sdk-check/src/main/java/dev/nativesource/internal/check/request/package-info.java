/** Makes up scans at the edges of a source's own data, and shrinks those that fail. */
@NullMarked
package dev.nativesource.internal.check.request;

import org.jspecify.annotations.NullMarked;
