package dev.nativesource.spark;

import dev.nativesource.discovery.SparkEntryClass;

/** The superclass of each {@link SparkEntryClass}, whose Java package is the name of its source. */
public abstract class NamedSource extends Provider {
  protected NamedSource() {}

  @Override
  final String format() {
    return getClass().getPackageName();
  }

  @Override
  final String sourceName(Options options) {
    return format();
  }
}
