package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.e2e.harness.Guide;
import io.clustersecret.e2e.harness.TestCluster;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The commands of the guide to moving from another replicator, on objects as that tool leaves them.
 */
@Tag("long")
class ImportIT extends Scenario {
  private static final List<String> PUSHED = List.of("web-1", "web-2", "tools");

  /**
   * Each selects the namespaces in {@link #PUSHED}, and web-3. The texts are YAML for the inside of
   * a map.
   */
  private enum OtherTool {
    reflector(
        "reflector.v1.k8s.emberstack.com/",
        "P/reflection-allowed: 'true', P/reflection-auto-enabled: 'True', P/reflection-auto-namespaces: 'web-[0-9]+', P/reflection-auto-namespaces-selector: role=tools",
        "",
        "P/reflects: home/app, P/auto-reflects: 'True', P/reflected-version: '1', P/reflected-at: '2026-01-01T00:00:00.0000000+00:00'"),
    replicator(
        "replicator.v1.mittwald.de/",
        "P/replicate-to: 'web-[0-9]+', P/replicate-to-matching: role=tools",
        "team: platform",
        "P/replicated-from-version: '1', P/replicated-at: '2026-01-01T00:00:00Z', P/replicated-keys: token"),
    kubed(
        "kubed.appscode.com/",
        "P/sync: 'role in (web,tools)'",
        "team: platform, P/origin.name: app, P/origin.namespace: home, P/origin.cluster: unicorn",
        "P/origin: '{\"namespace\":\"home\",\"name\":\"app\"}'");

    final String prefix;
    final String onSource;
    final String copysLabels;
    final String onCopy;

    OtherTool(String prefix, String onSource, String copysLabels, String onCopy) {
      this.prefix = prefix;
      this.onSource = onSource.replace("P/", prefix);
      this.copysLabels = copysLabels.replace("P/", prefix);
      this.onCopy = onCopy.replace("P/", prefix);
    }
  }

  /** The guide's commands see the whole cluster. */
  @Override
  TestCluster newCluster() {
    return TestCluster.isolated();
  }

  @ParameterizedTest
  @EnumSource(OtherTool.class)
  void everyPushedCopyIsAdoptedInPlace(OtherTool tool, @TempDir Path dir) throws IOException {
    leaveBehind(tool);
    Map<String, String> uids = uids();

    Guide guide =
        new Guide("import.md", cluster, dir)
            .set("TOOL", tool)
            .set("NAMESPACE", "home")
            .set("DEPLOYMENT", "old");

    guide.run("The steps", 0);
    cluster.kubectl("-n", "web-3", "delete", "secret", "app").orThrow();
    cluster
        .kubectlWithInput(object(Kind.SECRET, "web-3", "", "", 0), "create", "-f", "-")
        .orThrow();
    String foreign = version(cluster.secret("web-3", "app"));
    assertThat(cluster.plugin().run("import", "--from", tool.name()).err())
        .contains("--keep-out app");
    guide.run("The steps", 1, 2, 3);

    assertNoValueIn(Files.readString(dir.resolve("clustersecrets.yaml")));
    assertThat(cluster.store(Kind.SECRET).marked())
        .map(copy -> copy.getMetadata().getNamespace())
        .containsExactlyInAnyOrderElementsOf(PUSHED);
    assertThat(cluster.clusterSecret("app").at("/status/matched").asInt()).isEqualTo(4);
    assertThat(cluster.clusterSecret("app-configmap").at("/status/synced").asInt()).isEqualTo(4);
    for (Kind kind : Kind.values()) {
      for (String namespace : PUSHED) {
        ObjectMeta copy = cluster.store(kind).get(namespace, "app").getMetadata();
        assertThat(cluster.store(kind).values(namespace, "app")).isEqualTo(token(1));
        assertThat(copy.getAnnotations()).containsKey(Marks.OWNER);
        assertThat(copy.getLabels() + " " + copy.getAnnotations()).doesNotContain(tool.prefix);
        assertThat(copy.getLabels().get("team"))
            .isEqualTo(tool == OtherTool.reflector ? null : "platform");
      }
      assertThat(cluster.store(kind).get("home", "app").getMetadata().getAnnotations().keySet())
          .noneMatch(key -> key.startsWith(tool.prefix));
      cluster.store(kind).put("home", "app", token(2));
      PUSHED.forEach(namespace -> cluster.store(kind).awaitValues(namespace, "app", token(2)));
    }
    assertThat(uids()).isEqualTo(uids);
    assertThat(version(cluster.secret("web-3", "app"))).isEqualTo(foreign);
  }

  private void leaveBehind(OtherTool tool) {
    StringBuilder objects = new StringBuilder();
    Map.of(
            "home", "home", "web-1", "web", "web-2", "web", "web-3", "web", "tools", "tools",
            "web-1x", "other")
        .forEach(
            (name, role) ->
                objects.append(
                    "---\n{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {role: %s}}}\n"
                        .formatted(name, role)));
    for (Kind kind : Kind.values()) {
      objects.append(object(kind, "home", "team: platform", tool.onSource, 1));
      PUSHED.forEach(
          namespace -> objects.append(object(kind, namespace, tool.copysLabels, tool.onCopy, 1)));
    }
    objects.append(object(Kind.SECRET, "web-3", tool.copysLabels, tool.onCopy, 1));
    objects.append(object(Kind.CONFIG_MAP, "web-3", tool.copysLabels, tool.onCopy, 1));
    cluster.kubectlWithInput(objects.toString(), "create", "-f", "-").orThrow();
    cluster.kubectl("-n", "home", "create", "deployment", "old", "--image=old").orThrow();
  }

  private static String object(
      Kind kind, String namespace, String labels, String annotations, int version) {
    return "---\n{apiVersion: v1, kind: %s, metadata: {namespace: %s, name: app, labels: {%s}, annotations: {%s}}, %s: {token: %s}}\n"
        .formatted(
            kind,
            namespace,
            labels,
            annotations,
            kind == Kind.SECRET ? "type: example.com/token, stringData" : "data",
            value(version));
  }

  private Map<String, String> uids() {
    Map<String, String> uids = new HashMap<>();
    for (Kind kind : Kind.values()) {
      PUSHED.forEach(
          namespace ->
              uids.put(kind + " " + namespace, uid(cluster.store(kind).get(namespace, "app"))));
    }
    return uids;
  }
}
