package dev.nativesource.internal.driver;

import java.util.Map;

/** A source's name, as its library spells it, and its options by keys in lower case. */
public record SourceDefinition(String name, Map<String, String> options) {
  /** Options can be secrets. */
  @Override
  public String toString() {
    return name + ", options " + options.keySet();
  }
}
