package io.clustersecret.e2e;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.clustersecret.e2e.sandbox.Project;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The boundaries between modules and between packages. */
class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .importPaths(
              Stream.of("common", "certs", "webhook", "controller", "cli")
                  .map(module -> Project.root().resolve(module + "/target/classes"))
                  .toList());

  @ParameterizedTest
  @CsvSource({
    "common, certs webhook controller cli",
    "certs, common webhook controller cli",
    "webhook, controller cli",
    "controller, webhook cli",
    "cli, webhook controller certs"
  })
  void aModuleKnowsOnlyWhatLiesBeneathIt(String module, String strangers) {
    String[] packages =
        Stream.of(strangers.split(" "))
            .map(other -> "io.clustersecret." + other + "..")
            .toArray(String[]::new);

    noClasses()
        .that()
        .resideInAPackage("io.clustersecret." + module + "..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages)
        .check(PRODUCT);
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("io.clustersecret.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void theDomainDoesNoInputOrOutput() {
    noClasses()
        .that()
        .resideInAPackage("io.clustersecret.common..")
        .and()
        .resideOutsideOfPackages("..common.kube..", "..common.http..", "..common.process..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "..common.kube..",
            "..common.http..",
            "..common.process..",
            "org.apache.hc..",
            "io.fabric8..",
            "org.slf4j..",
            "java.nio.channels..",
            "java.nio.file..")
        .orShould()
        .dependOnClassesThat()
        .haveNameMatching("java\\.(io\\.File.*|lang\\.Process.*|net\\.(?!URI).*)")
        .check(PRODUCT);
  }

  @Test
  void aRegisteredKubeconfigMeetsNeitherTheClientLibrarysLoaderNorAFile() {
    noClasses()
        .that()
        .resideInAnyPackage("..common.registration..", "..controller.remote..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.fabric8..", "java.nio.file..")
        .check(PRODUCT);
  }

  @Test
  void statusAndTheTriggersDoNotReachIntoTheWorkers() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "..controller.status..", "..controller.trigger..", "..controller.outcome..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("..controller.copy..", "..controller.pullsecret..")
        .check(PRODUCT);
  }

  @Test
  void valuesNeverLeak_nothingUsesTheModelsWhoseToStringShowsThem() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "io\\.fabric8\\..*\\.(Secret|SecretBuilder|ConfigMap|AdmissionRequest|AdmissionReview)")
        .check(PRODUCT);
  }

  @Test
  void noTypeSharesItsNameWithATopLevelType() {
    Map<String, List<JavaClass>> byName =
        PRODUCT.stream()
            .filter(
                type -> !type.isAnonymousClass() && !type.getSimpleName().equals("package-info"))
            .collect(Collectors.groupingBy(JavaClass::getSimpleName));

    assertThat(byName.values())
        .isNotEmpty()
        .noneMatch(
            types -> types.size() > 1 && types.stream().anyMatch(JavaClass::isTopLevelClass));
  }

  @Test
  void everyPackageIsNullMarked() {
    assertThat(PRODUCT.stream().map(type -> type.getPackage()).distinct())
        .isNotEmpty()
        .allMatch(found -> found.isAnnotatedWith(NullMarked.class));
  }
}
