package dev.nativesource.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What cpp_jsonl has committed to a directory. */
record JsonlDirectory(Path path) {
  String option() {
    return "path=" + path;
  }

  List<String> files() throws IOException {
    List<String> files = new ArrayList<>();
    Path manifest = path.resolve("_manifest.json");
    if (Files.exists(manifest)) {
      for (JsonNode file : new ObjectMapper().readTree(Files.readAllBytes(manifest)).get("files")) {
        files.add(file.asText());
      }
    }
    return files;
  }

  List<String> lines() throws IOException {
    List<String> lines = new ArrayList<>();
    for (String file : files()) {
      lines.addAll(Files.readAllLines(path.resolve(file)));
    }
    return lines;
  }

  long[] sortedIds() throws IOException {
    return lines().stream()
        .mapToLong(line -> Long.parseLong(line.replaceAll("[^-0-9]", "")))
        .sorted()
        .toArray();
  }

  /** Returns the data files that the manifest does not list. */
  List<String> strays() throws IOException {
    List<String> listed = files();
    return Stream.of(path.toFile().list())
        .filter(name -> !name.startsWith("_") && !listed.contains(name))
        .toList();
  }
}
