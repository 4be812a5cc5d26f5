package dev.nativesource.cli.library;

import dev.nativesource.NativeSource;
import dev.nativesource.discovery.Discovery;
import dev.nativesource.discovery.Isolation;
import dev.nativesource.discovery.PackageWriter;
import dev.nativesource.error.ErrorCode;
import dev.nativesource.error.NativeSourceException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Asks a library, in a worker, whether it has some sources.
 *
 * <p>The interface has no list of names and no status for an unknown one, and a source may refuse
 * to open without options. So a name is missing if it is refused in the same words as a name that
 * no library has, and those words are about the name.
 */
public final class SourceNames {
  private static final String DECOY = "zq7_decoy";
  private static final long PATIENCE_SECONDS = 30;

  /** It matches what the Rust and C++ SDKs say, but not "no source file was given". */
  private static final Pattern ABOUT_THE_NAME =
      Pattern.compile(
          "(?i)\\b(no|no such|unknown) (data[ _]?)?source( named?| called)?\\W*(" + DECOY + "|$)");

  private final Discovery discovery;

  private SourceNames(Discovery discovery) {
    this.discovery = discovery;
  }

  /**
   * Checks the library of this machine's platform, and says which others it could not ask.
   *
   * @throws IllegalArgumentException if the library lacks one of the names
   */
  public static void check(List<String> names, Map<String, List<Path>> files, Findings findings)
      throws IOException {
    for (var platform : files.entrySet()) {
      if (platform.getKey().equals(PackageWriter.currentPlatform())) {
        checkHere(names, platform.getValue(), findings);
      } else {
        findings
            .facts()
            .add(platform.getKey() + ": names are not checked, since its library cannot run here");
      }
    }
  }

  /** A trial package puts the carried libraries beside the source's, as they will be in use. */
  private static void checkHere(List<String> names, List<Path> files, Findings findings)
      throws IOException {
    Path parent = Files.createDirectories(Discovery.standard().extractionDirectory());
    Path scratch = Files.createTempDirectory(parent, "nativesource-trial");
    try {
      var writer = new PackageWriter(Stream.concat(names.stream(), Stream.of(DECOY)).toList());
      files.forEach(file -> writer.add(PackageWriter.currentPlatform(), file));
      Path trial = scratch.resolve("trial.sparkpkg");
      writer.write(trial);
      Discovery discovery =
          Discovery.standard()
              .withClassLoaders(List.of())
              .withPackages(List.of(trial))
              .withExtractionDirectory(scratch)
              .withIsolation(Isolation.inWorker().withOneWorker());
      new SourceNames(discovery).ask(names, files.get(0), findings.warnings());
    } finally {
      try (Stream<Path> made = Files.walk(scratch)) {
        // Windows keeps a library that is loaded.
        made.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
      }
    }
  }

  private void ask(List<String> names, Path library, List<String> warnings) {
    try {
      Optional<String> unknown = refusal(DECOY);
      if (unknown.isEmpty()) {
        // It answers to any name.
        return;
      }
      for (String name : names) {
        String missing = unknown.get().replace(DECOY, name);
        if (refusal(name).filter(missing::equalsIgnoreCase).isEmpty()) {
          continue;
        }
        if (ABOUT_THE_NAME.matcher(unknown.get()).find()) {
          throw new IllegalArgumentException(
              "%s lacks the source %s. It says: %s".formatted(library, name, missing));
        }
        warnings.add(
            "the name %s is not checked, since the library refuses every name with: %s"
                .formatted(name, missing));
      }
    } catch (CompletionException e) {
      Throwable cause = e.getCause();
      if (!(cause instanceof NativeSourceException || cause instanceof TimeoutException)) {
        throw e;
      }
      warnings.add(
          "names are not checked, since "
              + (cause instanceof NativeSourceException failure
                  ? "the library does not run here: " + reason(failure)
                  : "the library did not answer in " + PATIENCE_SECONDS + " seconds"));
    }
  }

  /** Opens a source without options, and returns the library's words if it refuses. */
  private Optional<String> refusal(String name) {
    return CompletableFuture.supplyAsync(() -> open(name), SourceNames::startDaemon)
        .orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
        .join();
  }

  private Optional<String> open(String name) {
    try {
      NativeSource.open(name, Map.of(), discovery).close();
      return Optional.empty();
    } catch (NativeSourceException e) {
      if (e.code() != ErrorCode.SOURCE_FAILED) {
        throw e;
      }
      return Optional.of(reason(e));
    }
  }

  private static String reason(NativeSourceException failure) {
    String message = String.valueOf(failure.getMessage());
    return message.substring(message.indexOf(": ") + 2);
  }

  private static void startDaemon(Runnable task) {
    var thread = new Thread(task, "source-names");
    thread.setDaemon(true);
    thread.start();
  }
}
