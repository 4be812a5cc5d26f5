package dev.nativesource.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(name = "new", description = "Start a source of your own in the directory NAME.")
final class NewCommand implements Callable<Integer> {
  private static final Pattern NAME = Pattern.compile("[a-z0-9_]+");

  /** A template, with the commands that build it and the directory that then has the library. */
  private enum Language {
    RUST(
        "cargo build --release --target-dir target",
        "target/release",
        "Cargo.toml",
        ".gitignore",
        "src/lib.rs"),
    CPP("cmake -B build && cmake --build build", "build", "CMakeLists.txt", "source.cc");

    final String build;
    final String output;

    @SuppressWarnings("ImmutableEnumChecker") // The list is immutable.
    final List<String> files;

    Language(String build, String output, String... files) {
      this.build = build;
      this.output = output;
      this.files = List.of(files);
    }
  }

  private final PrintWriter out;

  @Parameters(index = "0", paramLabel = "rust|cpp", description = "The language.")
  private Language language = Language.RUST;

  @Parameters(index = "1", paramLabel = "NAME", description = "The source's name.")
  private String name = "";

  NewCommand(PrintWriter out) {
    this.out = out;
  }

  @Override
  public Integer call() throws IOException {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "a source's name has only lower-case letters, digits and underscores, unlike " + name);
    }
    Path project = Path.of(name);
    String[] existing = project.toFile().list();
    if (existing == null ? Files.exists(project) : existing.length > 0) {
      throw new IllegalArgumentException(
          project + " is already there, and is not an empty directory");
    }
    // TOML and CMake quote alike, except that CMake would also expand a variable.
    String sdk =
        Launcher.sdk()
            .toString()
            .replaceAll(language == Language.CPP ? "[\\\\\"$]" : "[\\\\\"]", "\\\\$0");
    for (String file : language.files) {
      Path target = project.resolve(file);
      Files.createDirectories(requireNonNull(target.getParent()));
      Files.writeString(target, template(file).replace("{{name}}", name).replace("{{sdk}}", sdk));
    }
    out.println("Created " + name + ". In that directory, build it and read it:");
    out.println("  " + language.build);
    out.println(
        "  nativesource read "
            + name
            + " --library "
            + language.output
            + "/"
            + System.mapLibraryName("spark_datasource_" + name));
    return ExitCode.OK;
  }

  private String template(String file) throws IOException {
    String resource =
        "/templates/" + language.name().toLowerCase(Locale.ROOT) + "/" + file + ".template";
    try (InputStream in =
        requireNonNull(NewCommand.class.getResourceAsStream(resource), resource)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
