package dev.nativesource.spark;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  @Test
  void theAdapterUsesOnlyThePublicApi() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.nativesource.internal..",
            "dev.nativesource.spi..",
            "dev.nativesource.ffm..",
            "java.lang.foreign..")
        // A search of the class path would stumble over the URL that a Spark session adds to it.
        .check(new ClassFileImporter().importPath("target/classes"));
  }
}
