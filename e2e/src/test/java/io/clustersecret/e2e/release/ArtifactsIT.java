package io.clustersecret.e2e.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.clustersecret.common.process.Version;
import io.clustersecret.e2e.harness.Checkout;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the build leaves for a release to publish. */
class ArtifactsIT {
  @ParameterizedTest
  @ValueSource(strings = {"controller", "webhook", "cli"})
  void aJarNamesItsVersionAndCommit(String module) throws IOException {
    assertThat(Version.COMMIT).matches(Checkout.commit() + "(-dirty)?");

    assertThat(Command.of(Project.java(module)).run("--version").orThrow().out().strip())
        .endsWith(" " + Version.NUMBER + " (commit " + Version.COMMIT + ")");
    try (JarFile jar = new JarFile(built(module, "clustersecret-" + module + ".jar").toFile())) {
      var manifest = jar.getManifest().getMainAttributes();
      assertThat(manifest.getValue("Implementation-Version")).isEqualTo(Version.NUMBER);
      assertThat(manifest.getValue("Implementation-Build")).isEqualTo(Version.COMMIT);
    }
  }

  @ParameterizedTest
  @CsvSource({"controller, bcpkix-jdk18on", "webhook, javalin", "cli, snakeyaml-engine"})
  void anSbomListsWhatRunsAndNothingOfTheTests(String module, String library) throws IOException {
    Path file = built(module, "clustersecret-" + module + ".cdx.json");
    JsonNode sbom = new ObjectMapper().readTree(file.toFile());

    assertThat(sbom.get("bomFormat").asText()).isEqualTo("CycloneDX");
    assertThat(sbom.at("/metadata/component/name").asText()).isEqualTo("clustersecret-" + module);
    assertThat(sbom.at("/metadata/component/version").asText()).isEqualTo(Version.NUMBER);
    assertThat(sbom.get("components"))
        .map(component -> component.get("name").asText())
        .contains("clustersecret-common", "kubernetes-client", library)
        .doesNotContain("assertj-core", "kubernetes-httpclient-vertx");
    assertThat(file).content().doesNotContain("unversioned");
  }

  @Test
  void theKrewManifestDescribesAnArchiveWhosePluginRunsThroughALink(@TempDir Path dir)
      throws IOException, NoSuchAlgorithmException {
    JsonNode manifest = new YAMLMapper().readTree(built("cli", "clustersecret.yaml").toFile());
    JsonNode platform = manifest.at("/spec/platforms/0");
    Path archive = built("cli", platform.get("uri").asText().replaceAll(".*/", ""));
    byte[] digest = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(archive));

    assertThat(manifest.at("/spec/version").asText()).isEqualTo("v" + Version.NUMBER);
    assertThat(platform.get("sha256").asText()).isEqualTo(HexFormat.of().formatHex(digest));
    Command tar = Command.of(List.of("tar", "-xvzf", archive.toString(), "-C", dir.toString()));
    assertThat(tar.run().orThrow().out().lines())
        .containsExactlyInAnyOrder("LICENSE", "kubectl-clustersecret");
    Path link =
        Files.createSymbolicLink(dir.resolve("link"), dir.resolve(platform.get("bin").asText()));
    assertThat(Command.of(link).run("--version").orThrow().out()).contains(Version.WITH_COMMIT);
  }

  private static Path built(String module, String file) {
    return Project.root().resolve(module).resolve("target").resolve(file);
  }
}
