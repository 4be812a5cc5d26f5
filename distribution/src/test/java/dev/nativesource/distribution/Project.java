package dev.nativesource.distribution;

import static dev.nativesource.distribution.Program.ROOT;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A Maven project outside the reactor, which sees our artifacts as they are installed. */
final class Project {
  static final Path REPOSITORY = ROOT.resolve("distribution/target/repository");
  static final String FLAG = "--add-opens=java.base/java.nio=ALL-UNNAMED";

  private final Path directory;
  private String pom;

  Project(Path directory) throws IOException {
    this.directory = Files.createDirectories(directory);
    pom = Files.readString(ROOT.resolve("distribution/src/test/project/pom.xml"));
  }

  /**
   * Adds children to the POM's element {@code project}, {@code dependencies} or {@code plugins}.
   */
  Project add(String element, String children) {
    String place = "<!-- " + element + " -->";
    pom = pom.replace(place, children + place);
    return this;
  }

  Project dependOn(String group, String artifact, String version) {
    return add(
        "dependencies",
        "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>"
            .formatted(group, artifact, version));
  }

  Project source(String name, String code) throws IOException {
    Path file = directory.resolve("src/main/java").resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, code);
    return this;
  }

  /** Adds {@code com.example.Main}. Imports among the statements move to the top. */
  Project main(String statements) throws IOException {
    return source(
        "com/example/Main.java",
        """
        package com.example;

        import java.time.*;
        import java.util.*;
        import java.util.stream.*;
        %s

        public class Main {
          public static void main(String[] arguments) throws Exception {
            %s
          }
        }
        """
            .formatted(
                statements.replaceAll("(?m)^(?!import ).*", ""),
                statements.replaceAll("(?m)^import .*", "")));
  }

  /** Makes {@code target/service.jar}, and copies its dependencies to {@code target/dependency}. */
  Project build() throws IOException, InterruptedException {
    return maven("package");
  }

  Project maven(Object... arguments) throws IOException, InterruptedException {
    Files.writeString(directory.resolve("pom.xml"), pom);
    Program.run(
        directory,
        Map.of("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"),
        List.of(Path.of(System.getProperty("maven.home"), "bin/mvn"), "--batch-mode", "-q"),
        "-Dmaven.repo.local=" + REPOSITORY,
        "-Ddownloaded=" + Path.of(System.getProperty("local.repository")).toUri(),
        List.of(arguments));
    return this;
  }

  /** Returns what the program printed, when it runs from the class path with only Arrow's flag. */
  String runMain(Object java) throws IOException, InterruptedException {
    return run(java, FLAG, "-cp", "target/service.jar:target/dependency/*", "com.example.Main");
  }

  String run(Object... command) throws IOException, InterruptedException {
    return Program.run(directory, Map.of(), command);
  }

  Path resolve(String path) {
    return directory.resolve(path);
  }
}
