package io.clustersecret.e2e.chart;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.clustersecret.common.process.Version;
import io.clustersecret.e2e.harness.Checkout;
import io.clustersecret.e2e.sandbox.Command;
import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.LoopbackServer;
import io.clustersecret.e2e.sandbox.Project;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The manual's commands for the images, against a real registry. It needs {@code docker-registry}
 * on the PATH.
 */
@Tag("long")
@Tag("extra")
class RegistryIT {
  private static final String LIST = "application/vnd.docker.distribution.manifest.list.v2+json";
  private static final String MANIFEST = "application/vnd.docker.distribution.manifest.v2+json";

  @TempDir static Path dir;

  @AutoClose private static LoopbackServer registry;
  private static Path checkout;

  /** The copy has no git history. The base is empty, so nothing is pulled. */
  @BeforeAll
  static void startARegistry() throws Exception {
    registry = new LoopbackServer(dir, "registry");
    Path config = dir.resolve("registry.yaml");
    Disk.write(
        config,
        "{version: 0.1, http: {addr: '%s'}, storage: {filesystem: {rootdirectory: '%s'}}}"
            .formatted(registry.address(), dir.resolve("storage")));
    registry.start(Command.of(List.of("docker-registry", "serve", config.toString())), "/v2/");
    checkout =
        Checkout.copyTo(
            dir.resolve("checkout"),
            List.of("-Dimage.base=scratch", "-Djib.allowInsecureRegistries=true"));
    Disk.deleteTree(checkout.resolve(".git"));
  }

  @Test
  void twoBuildsNeverShareAReferenceAndTheChartNamesWhatWasPushed() throws Exception {
    String command = find("README.md", "(?m)^hack/build-images .*");
    Path file = checkout.resolve("target/images.yaml");
    push(command);
    String first = Disk.read(file);
    Disk.write(checkout.resolve("common/src/main/resources/edited.txt"), "a change");
    push(command + " -Djib.to.tags=also");
    String second = Disk.read(file);

    assertThat(images(first)).doesNotContainAnyElementsOf(images(second));
    for (String image : images(second)) {
      assertThat(read(image, "manifests", "also")).isEqualTo(manifestList(image));
    }
    for (String values : List.of(first, second)) {
      for (JsonNode process : new YAMLMapper().readTree(values)) {
        JsonNode image = process.get("image");
        String repository = image.get("repository").asText();
        String pinned = repository + "@" + image.get("digest").asText();
        assertThat(images(values)).contains(pinned);
        assertThat(manifestList(repository + ":" + image.get("tag").asText()))
            .as("a tag keeps each build from the registry's garbage collector")
            .isEqualTo(manifestList(pinned));
        assertIsOurs(pinned);
      }
    }
  }

  @Test
  void mavenAlonePushesUnderTheChartsDefaultTag() throws Exception {
    push(find("docs/install.md", "mvn package jib:build[^`]*"));

    for (String image : images("{}")) {
      assertIsOurs(registry.address() + "/platform/" + image);
    }
  }

  private void assertIsOurs(String image) throws IOException, InterruptedException {
    JsonNode list = manifestList(image);
    assertThat(list.findValuesAsText("architecture")).containsExactlyInAnyOrder("amd64", "arm64");
    JsonNode manifest = read(image, "manifests", list.at("/manifests/0/digest").asText());
    JsonNode container = read(image, "blobs", manifest.at("/config/digest").asText()).get("config");
    assertThat(container.get("Entrypoint")).map(JsonNode::asText).containsAll(Project.jvmFlags());
    assertThat(container.get("User").asText()).isEqualTo("65532:65532");
    assertThat(container.at("/Labels/org.opencontainers.image.version").asText())
        .isEqualTo(Version.NUMBER);
    assertThat(container.at("/Labels/org.opencontainers.image.revision").asText())
        .isEqualTo("unknown");
  }

  private static List<String> images(String values) {
    List<String> images =
        RenderIT.all(Deployment.class, Helm.V4.render(values)).stream()
            .map(each -> each.getSpec().getTemplate().getSpec().getContainers().get(0).getImage())
            .toList();
    assertThat(images).hasSize(2);
    return images;
  }

  private static String find(String page, String pattern) {
    String text = Disk.read(Project.root().resolve(page));
    return Pattern.compile(pattern).matcher(text).results().findFirst().orElseThrow().group();
  }

  private void push(String command) {
    Command.of(List.of("bash", "-euo", "pipefail", "-c", "cd \"$0\"\n" + command))
        .withEnvironment("REGISTRY", registry.address() + "/platform")
        .run(checkout.toString())
        .orThrow();
  }

  private JsonNode manifestList(String image) throws IOException, InterruptedException {
    return read(image, "manifests", parts(image)[1]);
  }

  /** The image's repository within the registry, and its tag or digest. */
  private String[] parts(String image) {
    assertThat(image).startsWith(registry.address() + "/");
    return image.substring(registry.address().length()).split("[:@]", 2);
  }

  private JsonNode read(String image, String kind, String reference)
      throws IOException, InterruptedException {
    String path = "/v2" + parts(image)[0] + "/" + kind + "/" + reference;
    var response = registry.get(path, LIST, MANIFEST);
    assertThat(response.statusCode()).as(path).isEqualTo(200);
    return new ObjectMapper().readTree(response.body());
  }
}
