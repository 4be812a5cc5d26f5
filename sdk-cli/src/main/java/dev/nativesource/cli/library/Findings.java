package dev.nativesource.cli.library;

import java.util.ArrayList;
import java.util.List;

/** What an author is told once the package is written. Checks add to the lists. */
public record Findings(List<String> facts, List<String> warnings) {
  public Findings() {
    this(new ArrayList<>(), new ArrayList<>());
  }
}
