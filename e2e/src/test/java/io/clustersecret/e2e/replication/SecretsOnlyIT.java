package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import org.junit.jupiter.api.Test;

/** What only Secrets have: a type, and the Python operator's copies. */
class SecretsOnlyIT extends Scenario {
  @Test
  void aChangedTypeRecreatesTheCopyWithOthersMetadata() {
    String a = cluster.createNamespace("a");
    applyReady(match("a") + data(1));
    patchCopy(a, "{'metadata':{'labels':{'theirs':'kept'}}}");
    String before = uid(copy(a));

    applyReady(match("a") + data(1) + "type: example.com/other");

    assertThat(copy(a).getType()).isEqualTo("example.com/other");
    assertThat(uid(copy(a))).isNotEqualTo(before);
    assertThat(copy(a).getMetadata().getLabels()).containsEntry("theirs", "kept");
    assertToken(a, 1);
  }

  @Test
  void thePythonOperatorsCopiesAreAdoptedInPlaceAndKopfsLeftoversGo() {
    String a = cluster.createNamespace("a");
    String unselected = cluster.createNamespace("unselected");
    for (String namespace : List.of(a, unselected)) {
      cluster.putSecret(namespace, name(), token("old"));
      patchCopy(
          namespace,
          "{'metadata':{'annotations':{'clustersecret.io/created-by':'ClusterSecrets','clustersecret.io/version':'0.0.14','meta.helm.sh/release-name':'old'}}}");
    }
    String uid = uid(copy(a));
    String stray = version(copy(unselected));

    cluster.apply(
        """
        apiVersion: clustersecret.io/v1
        kind: ClusterSecret
        metadata:
          name: ${test}-secret
          finalizers: [kopf.zalando.org/KopfFinalizerMarker]
          annotations: {kopf.zalando.org/last-handled-configuration: "%s"}
        """
                .formatted(value("kopf"))
            + match("a")
            + data(1),
        "--server-side");

    cluster.awaitReady(name());
    assertToken(a, 1);
    assertThat(uid(copy(a))).isEqualTo(uid);
    assertThat(copy(a).getMetadata().getAnnotations())
        .containsOnlyKeys(
            "clustersecret.io/created-by",
            "clustersecret.io/owner",
            "clustersecret.io/place",
            "clustersecret.io/changed-at",
            "meta.helm.sh/release-name");
    await()
        .untilAsserted(
            () ->
                assertThat(cluster.clusterSecret(name()).path("metadata").toString())
                    .doesNotContain("kopf"));
    applyReady(match("a") + data(2));
    assertThat(version(copy(unselected))).isEqualTo(stray);
    assertThat(cluster.controllerLog().lines())
        .filteredOn(line -> line.contains("the Python operator left"))
        .singleElement()
        .asString()
        .endsWith(unselected);
  }
}
