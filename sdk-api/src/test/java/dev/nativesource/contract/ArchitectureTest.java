package dev.nativesource.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Holds the layers of docs/architecture.md, in every module. It reads sources, because the other
 * modules are compiled after this one.
 */
class ArchitectureTest {
  private static final Path ROOT = Path.of(System.getProperty("repository.root"));
  private static final JavaClasses API =
      new ClassFileImporter().importPath(ROOT.resolve("sdk-api/target/classes"));

  /** The handles refer to each other, and their names are released, so they count as one. */
  private static final String HANDLES = "|scan|stream|write|file|internal.entry";

  /** The packages of the SDK below dev.nativesource. Each may use only those before it. */
  private static final List<String> ORDER =
      List.of(
          // Values
          "internal.protobuf",
          "secret",
          "internal.concurrent",
          "error",
          "io",
          "metric",
          "schema",
          "internal.binding",
          "predicate",
          // Arrays, and how libraries are found
          "spi",
          "internal.decode",
          "internal.filter",
          "internal.value",
          "value",
          "internal.packaging",
          "discovery",
          // The API
          HANDLES,
          // Drivers
          "internal.files",
          "internal.driver",
          "internal.wire",
          "internal.messages",
          // The runtime
          "internal.protocol",
          "internal.task",
          "internal.loading",
          "internal.connection",
          "internal.compute",
          "internal.read",
          "internal.write",
          "internal.scan",
          "internal.source");

  private static final Pattern IMPORT = Pattern.compile("(?m)^import (?:static )?([\\w.]+);");

  /** A class, and a class or member that it imports. */
  private record Use(String user, String used) {}

  @Test
  void eachPackageUsesOnlyThoseBelowIt() throws IOException {
    assertThat(uses("sdk-api"))
        .filteredOn(use -> use.used().startsWith("dev.nativesource."))
        .noneMatch(use -> rank(use.used()) > rank(use.user()));
  }

  @Test
  void theHandlesReachTheRuntimeThroughOneDoor() throws IOException {
    assertThat(uses("sdk-api"))
        .filteredOn(use -> rank(use.user()) == ORDER.indexOf(HANDLES))
        .filteredOn(use -> use.used().matches("dev.nativesource.(internal|spi).*"))
        .isNotEmpty()
        .allMatch(use -> use.used().endsWith(".internal.entry.Implementation"));
  }

  @Test
  void onlyItsDriverNamesAMessage() throws IOException {
    assertThat(uses("sdk-api", "sdk-ffm", "sdk-worker"))
        .filteredOn(
            use ->
                use.used()
                    .matches(".*internal.wire.(Messages|Extensions|Pushdowns|FileMessages).*"))
        .isNotEmpty()
        .allMatch(use -> use.user().startsWith("dev.nativesource.internal.messages."));
  }

  @Test
  void theBackendsKnowNothingOfTheRuntime() throws IOException {
    assertThat(uses("sdk-ffm", "sdk-worker"))
        .noneMatch(use -> use.used().matches("dev.nativesource.internal.(?!loading).*"));
  }

  @Test
  void theLinkerAloneKnowsJnaAndKnowsNothingOfArrow() throws IOException {
    String linker = "dev.nativesource.ffm.linker.";
    assertThat(uses("sdk-ffm"))
        .noneMatch(use -> use.user().startsWith(linker) && use.used().contains(".arrow."))
        .filteredOn(use -> use.used().startsWith("com.sun.jna."))
        .isNotEmpty()
        .allMatch(use -> use.user().startsWith(linker));
  }

  @Test
  void adaptersAndApplicationsUseOnlyTheApi() throws IOException {
    assertThat(uses("sdk-spark", "sdk-flink", "sdk-trino", "sdk-cli", "samples/java"))
        .noneMatch(use -> use.used().matches("dev.nativesource.(internal|spi|ffm|worker)\\..*"));
  }

  @Test
  void theSdkKnowsNothingOfEngines() throws IOException {
    assertThat(uses("sdk-api", "sdk-ffm", "sdk-worker", "sdk-check", "sdk-cli"))
        .noneMatch(use -> use.used().matches("(org.apache.spark|org.apache.flink|io.trino)\\..*"));
  }

  @Test
  void onlyTheBindingNamesFfm() throws IOException {
    assertThat(
            uses(
                "sdk-api",
                "sdk-worker",
                "sdk-check",
                "sdk-cli",
                "sdk-spark",
                "sdk-flink",
                "sdk-trino"))
        .noneMatch(use -> use.used().startsWith("java.lang.foreign."));
  }

  @ParameterizedTest
  @ValueSource(strings = {"api", "ffm", "worker", "check", "cli", "spark", "flink", "trino"})
  void noTwoClassesOfAModuleShareAName(String module) throws IOException {
    assertThat(sources("sdk-" + module).stream().map(file -> file.getFileName().toString()))
        .filteredOn(name -> !name.equals("package-info.java"))
        .doesNotHaveDuplicates();
  }

  @Test
  void noPublicSignatureHasAProtobufType() {
    List<JavaClass> exposed =
        API.stream()
            .filter(type -> !type.getPackageName().startsWith("dev.nativesource.internal"))
            .filter(ArchitectureTest::isExposed)
            .toList();
    assertThat(exposed)
        .isNotEmpty()
        .allSatisfy(
            type ->
                assertThat(signatureTypes(type).map(JavaClass::getName))
                    .as(type.getName())
                    .noneMatch(name -> name.startsWith("dev.nativesource.internal.protobuf."))
                    .noneMatch(name -> name.startsWith("dev.nativesource.internal.wire.")));
  }

  private static int rank(String className) {
    String name =
        className
            .replaceFirst("\\.([A-Z]|package-info).*", "")
            .replaceFirst("^dev.nativesource.?", "");
    return IntStream.range(0, ORDER.size())
        .filter(rank -> name.matches(ORDER.get(rank)))
        .findFirst()
        .orElseThrow(() -> new AssertionError("Give the package of " + className + " a layer"));
  }

  private static List<Use> uses(String... modules) throws IOException {
    List<Use> uses = new ArrayList<>();
    for (String module : modules) {
      for (Path file : sources(module)) {
        String user =
            file.toString().replaceAll(".*/src/main/java/|\\.java$", "").replace('/', '.');
        IMPORT
            .matcher(Files.readString(file))
            .results()
            .forEach(match -> uses.add(new Use(user, match.group(1))));
      }
    }
    return uses;
  }

  private static List<Path> sources(String module) throws IOException {
    try (Stream<Path> files = Files.walk(ROOT.resolve(module + "/src/main/java"))) {
      return files.filter(Files::isRegularFile).toList();
    }
  }

  private static boolean isExposed(JavaClass type) {
    return isExposed(type.getModifiers())
        && type.getEnclosingClass().map(ArchitectureTest::isExposed).orElse(true);
  }

  private static boolean isExposed(Set<JavaModifier> modifiers) {
    return modifiers.contains(JavaModifier.PUBLIC) || modifiers.contains(JavaModifier.PROTECTED);
  }

  private static Stream<JavaClass> signatureTypes(JavaClass type) {
    Stream<JavaClass> supertypes =
        Stream.concat(type.getSuperclass().stream(), type.getInterfaces().stream())
            .flatMap(supertype -> supertype.getAllInvolvedRawTypes().stream());
    Stream<JavaClass> members =
        type.getMembers().stream()
            .filter(member -> isExposed(member.getModifiers()))
            .flatMap(ArchitectureTest::signatureTypes);
    return Stream.concat(supertypes, members);
  }

  private static Stream<JavaClass> signatureTypes(JavaMember member) {
    Stream<JavaClass> thrown =
        member instanceof JavaCodeUnit code ? code.getExceptionTypes().stream() : Stream.empty();
    return Stream.concat(member.getAllInvolvedRawTypes().stream(), thrown);
  }
}
