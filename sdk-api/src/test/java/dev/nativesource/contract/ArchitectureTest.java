package dev.nativesource.contract;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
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
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the rules that keep the modules apart. */
class ArchitectureTest {
  private static final Path ROOT = Path.of(System.getProperty("repository.root"));
  private static final JavaClasses API =
      new ClassFileImporter().importPath(ROOT.resolve("sdk-api/target/classes"));

  @Test
  void theApiKnowsNothingOfFfmOrOfEngines() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.lang.foreign..",
            "dev.nativesource.ffm..",
            "org.apache.spark..",
            "org.apache.flink..",
            "io.trino..")
        .check(API);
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
                    .noneMatch(name -> name.startsWith("com.google.protobuf."))
                    .noneMatch(name -> name.startsWith("dev.nativesource.internal.wire.")));
  }

  /** It reads sources, because the other modules are compiled after this one. */
  @Test
  void onlyTheBindingNamesFfm() throws IOException {
    List<Path> sources;
    try (Stream<Path> modules = Files.list(ROOT)) {
      sources =
          modules
              .filter(module -> module.getFileName().toString().matches("sdk-(?!ffm).*"))
              .map(module -> module.resolve("src/main/java"))
              .filter(Files::isDirectory)
              .toList();
    }
    assertThat(sources).isNotEmpty();
    for (Path directory : sources) {
      try (Stream<Path> files = Files.walk(directory)) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          assertThat(Files.readString(file)).as("%s", file).doesNotContain("java.lang.foreign.");
        }
      }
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
