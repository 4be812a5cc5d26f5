package dev.nativesource.distribution;

import static dev.nativesource.distribution.Program.ROOT;
import static dev.nativesource.distribution.Program.VERSION;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Builds a service from the snippets of the docs, in each way that services ship, and runs it. */
class ShippingIT {
  private static final String TRIPS = "trips.parquet";
  private static final String COPY = "Trips.copy(arguments);";

  private Project project;

  /** The build's Java, which has FFM, and Java 17. */
  private List<String> javas;

  @BeforeEach
  void start(@TempDir Path directory) throws Exception {
    project = new Project(directory.resolve("my service"));
    Files.copy(ROOT.resolve("samples/data").resolve(TRIPS), project.resolve(TRIPS));
    String java17 = project.run(ROOT.resolve("scripts/find-java"), "--exactly", 17).strip();
    javas = List.of(System.getProperty("java.home") + "/bin/java", java17 + "/bin/java");
  }

  @Test
  void theReadmesExampleNeedsOneDependencyAndOneFlag() throws Exception {
    project
        .add("dependencies", snippet("README.md", "<dependency>"))
        .main(snippet("README.md", ".records("))
        .build();
    for (String java : javas) {
      assertThat(project.runMain(java).lines().filter(line -> line.startsWith("Trip[")))
          .hasSize(80)
          .startsWith("Trip[id=1, pickup=2025-06-02T06:06:31Z, fare=11.75]")
          .endsWith("Trip[id=200, pickup=2025-06-02T20:34:17Z, fare=27.45]");
    }
    assertThat(project.resolve("target/dependency").toFile().list())
        .contains("nativesource-parquet-" + VERSION + ".jar")
        .noneMatch(name -> name.matches("(protobuf|nativesource-cli|picocli).*"));
  }

  /** Boot chooses the versions of Netty and Jackson, and each generation has others. */
  @ParameterizedTest
  @ValueSource(strings = {"3.5.16", "4.2.0"})
  void aSpringBootJarNeedsNoFlag(String version) throws Exception {
    withTwoSources()
        .add(
            "project",
            """
            <parent>
              <groupId>org.springframework.boot</groupId>
              <artifactId>spring-boot-starter-parent</artifactId>
              <version>%s</version>
              <relativePath/>
            </parent>
            """
                .formatted(version))
        .dependOn("org.springframework.boot", "spring-boot-starter", version)
        .add("plugins", setup("<Add-Opens>") + setup("spring-boot-maven-plugin"))
        .main("org.springframework.boot.SpringApplication.run(Main.class);" + COPY)
        .build();
    assertThat(Jars.entries(project.resolve("target/service.jar")))
        .contains("BOOT-INF/lib/nativesource-parquet-" + VERSION + ".jar");
    copiesEverywhere("-jar", "target/service.jar");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aShadedJarNeedsNoTransformerAndNoFlag(boolean multiRelease) throws Exception {
    String manifest = setup("<Add-Opens>");
    withTwoSources()
        .add("plugins", multiRelease ? manifest : manifest.replaceAll("<Multi-Release>.*", ""))
        .add("plugins", setup("maven-shade-plugin"))
        .main(COPY)
        .build();
    copiesEverywhere("-jar", "target/service.jar");
  }

  @Test
  void aModuleFindsTheSourcesOnItsPath() throws Exception {
    withTwoSources()
        .add("dependencies", setup("arrow-memory-unsafe</artifactId>"))
        .source("module-info.java", setup("module com.example {"))
        .main(COPY)
        .build();
    project.run("sh", "-c", "mkdir lib && cp target/service.jar target/dependency/* lib");
    assertThat(project.run(javas.get(0), "--module-path", "lib", "--validate-modules")).isEmpty();
    copiesEverywhere(setup("--module-path").strip().replaceFirst("^java ", "").split(" "));
  }

  @ParameterizedTest
  @ValueSource(strings = {"3.25.8", "4.26.1"})
  void anOlderProtobufDoesNoHarm(String version) throws Exception {
    withTwoSources()
        .dependOn("com.google.protobuf", "protobuf-java", version)
        .main("com.google.protobuf.Timestamp.parseFrom(new byte[] {8, 1});" + COPY)
        .build();
    copiesEverywhere(
        Project.FLAG, "-cp", "target/dependency/*:target/service.jar", "com.example.Main");
  }

  private Project withTwoSources() throws IOException {
    return project
        .add("project", setup("nativesource-bom"))
        .add("dependencies", setup("nativesource-jsonl"))
        .source(
            "com/example/Trips.java",
            Files.readString(ROOT.resolve("distribution/src/test/project/Trips.java")));
  }

  /** Runs the service on each Java, in process and isolated. */
  private void copiesEverywhere(String... launch) throws Exception {
    for (String java : javas) {
      for (boolean isolated : List.of(false, true)) {
        assertThat(project.run(java, List.of(launch), TRIPS, "out", isolated).lines())
            .as(java)
            .contains("sum of ids: 7562", "isolated: " + isolated);
        assertThat(project.run("sh", "-c", "cat out/part-* && rm -r out").lines())
            .hasSize(80)
            .anyMatch(line -> line.startsWith("{\"id\":200,"));
      }
    }
  }

  private static String setup(String phrase) throws IOException {
    return snippet("docs/setup.md", phrase);
  }

  /** Returns the one block of code in a page that has a phrase. */
  private static String snippet(String page, String phrase) throws IOException {
    List<String> blocks =
        Pattern.compile("(?ms)^```\\w*\n(.*?)^```$")
            .matcher(Files.readString(ROOT.resolve(page)))
            .results()
            .map(block -> block.group(1))
            .filter(code -> code.contains(phrase))
            .toList();
    assertThat(blocks).as("blocks of %s with %s", page, phrase).hasSize(1);
    return blocks.get(0);
  }
}
