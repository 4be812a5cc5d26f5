package dev.nativesource.compatibility;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A block of Java in a Markdown page. */
record Snippet(String page, String code) {
  /** The page that holds all snippets of a release. */
  static final String RECORDED = "snippets.md";

  private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```java\n(.*?)^ *```$");

  /** Returns the pages of the docs. */
  static List<Path> pages() throws IOException {
    List<Path> pages = new ArrayList<>(List.of(Sources.ROOT.resolve("README.md")));
    for (String directory : List.of("docs", "samples")) {
      try (Stream<Path> files = Files.walk(Sources.ROOT.resolve(directory), 3)) {
        files.filter(file -> file.toString().endsWith(".md")).sorted().forEach(pages::add);
      }
    }
    return pages;
  }

  static List<Snippet> ofTheDocs() throws IOException {
    List<Snippet> snippets = new ArrayList<>();
    for (Path page : pages()) {
      snippets.addAll(in(page));
    }
    return snippets;
  }

  static List<Snippet> in(Path page) throws IOException {
    String name = Sources.ROOT.relativize(page).toString();
    return BLOCK
        .matcher(Files.readString(page))
        .results()
        .map(block -> new Snippet(name, block.group(1)))
        .toList();
  }

  static void write(List<Snippet> snippets, Path page) throws IOException {
    Files.writeString(
        page,
        snippets.stream()
            .map(snippet -> "## %s\n\n```java\n%s```\n".formatted(snippet.page, snippet.code))
            .collect(joining("\n")));
  }
}
