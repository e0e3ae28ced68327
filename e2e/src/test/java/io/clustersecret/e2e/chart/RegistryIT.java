package io.clustersecret.e2e.chart;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.LoopbackServer;
import io.clustersecret.e2e.sandbox.Project;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The README's command for the images, against a real registry. It needs {@code docker-registry} on
 * the PATH.
 */
@Tag("long")
class RegistryIT {
  private static final String LIST = "application/vnd.docker.distribution.manifest.list.v2+json";
  private static final String MANIFEST = "application/vnd.docker.distribution.manifest.v2+json";

  @TempDir Path dir;

  @Test
  void theReadmesCommandPushesBothImagesUnderTheNamesThatTheChartUses() throws Exception {
    try (LoopbackServer registry = new LoopbackServer(dir, "registry")) {
      Path config = dir.resolve("registry.yaml");
      Disk.write(
          config,
          "{version: 0.1, http: {addr: '%s'}, storage: {filesystem: {rootdirectory: '%s'}}}"
              .formatted(registry.address(), dir.resolve("storage")));
      registry.start(Command.of(List.of("docker-registry", "serve", config.toString())), "/v2/");

      push(registry.address() + "/platform");

      for (Deployment deployment : RenderIT.all(Deployment.class, Helm.V4.render("{}"))) {
        String image =
            deployment.getSpec().getTemplate().getSpec().getContainers().get(0).getImage();
        String repository = "/v2/platform/" + image.substring(0, image.indexOf(':'));
        JsonNode list =
            read(registry, repository + "/manifests/" + image.substring(image.indexOf(':') + 1));
        assertThat(list.findValuesAsText("architecture"))
            .containsExactlyInAnyOrder("amd64", "arm64");
        JsonNode manifest =
            read(registry, repository + "/manifests/" + list.at("/manifests/0/digest").asText());
        JsonNode container =
            read(registry, repository + "/blobs/" + manifest.at("/config/digest").asText())
                .get("config");
        assertThat(container.get("Entrypoint"))
            .map(JsonNode::asText)
            .containsAll(Project.jvmFlags());
        assertThat(container.get("User").asText()).isEqualTo("65532:65532");
      }
    }
  }

  /**
   * In a copy of the checkout, whose own jars are in use. The base is empty, so nothing is pulled.
   */
  private void push(String registry) {
    String command =
        Disk.read(Project.root().resolve("README.md"))
            .lines()
            .filter(line -> line.contains("jib:build"))
            .findFirst()
            .orElseThrow();
    String prepare =
        """
        tar -c -C "$0" --exclude=target --exclude=.git . | tar -x -C "$1"
        cd "$1"
        printf '%s\\n' --batch-mode -Dimage.base=scratch -Djib.allowInsecureRegistries=true >> .mvn/maven.config
        """;
    Command.of(List.of("bash", "-euo", "pipefail", "-c", prepare + command))
        .withEnvironment("REGISTRY", registry)
        .run(Project.root().toString(), Disk.createDirectory(dir.resolve("checkout")).toString())
        .orThrow();
  }

  private static JsonNode read(LoopbackServer registry, String path)
      throws IOException, InterruptedException {
    var response = registry.get(path, LIST, MANIFEST);
    assertThat(response.statusCode()).as(path).isEqualTo(200);
    return new ObjectMapper().readTree(response.body());
  }
}
