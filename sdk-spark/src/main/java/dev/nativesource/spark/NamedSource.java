package dev.nativesource.spark;

import dev.nativesource.discovery.SparkEntryClass;
import java.util.Map;

/** The superclass of each {@link SparkEntryClass}, whose Java package is the name of its source. */
public abstract class NamedSource extends Provider {
  protected NamedSource() {}

  @Override
  final SourceCall call(Map<String, String> options) {
    return SourceCall.inActiveSession(getClass().getPackageName(), options);
  }
}
