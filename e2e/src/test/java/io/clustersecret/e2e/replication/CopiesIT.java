package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.e2e.harness.TestCluster;
import io.fabric8.kubernetes.api.model.OwnerReference;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The main job: copies follow their ClusterSecret. */
class CopiesIT extends Scenario {
  @Test
  void aCopyWithNoDataAtAllGetsItsData() {
    String a = cluster.createNamespace("a");
    applyReady(match("a") + "data: {}");

    setToken(1);
    awaitToken(a, 1);

    patchCopy(a, "{'data':null}");
    awaitToken(a, 1);
  }

  @Test
  void copiesFollowCreateEditNarrowWidenAndDelete() {
    String a = cluster.createNamespace("a");
    String b = cluster.createNamespace("b");
    String other = cluster.createNamespace("other");

    JsonNode status =
        applyReady(
            match("a", "b") + "data: {token: " + TestCluster.base64(value(1)) + ", dropped: ''}");
    assertThat(cluster.values(b, name())).isEqualTo(Map.of("token", value(1), "dropped", ""));
    assertThat(status.path("matched").asInt()).isEqualTo(2);
    assertThat(status.path("synced").asInt()).isEqualTo(2);
    assertThat(status.path("lastSyncTime").asText()).isNotEmpty();

    applyReady(match("a", "b") + data(2));
    assertToken(a, 2);
    assertToken(b, 2);

    applyReady(match("a") + data(2));
    assertThat(copy(b)).isNull();
    awaitFinalizers(b);

    applyReady(match("a", "b", "later") + data(2));
    assertToken(b, 2);
    String later = cluster.createNamespace("later");
    awaitToken(later, 2);
    assertThat(copy(other)).isNull();

    deleteClusterSecret(name());
    for (String namespace : List.of(a, b, later)) {
      awaitNoCopy(namespace);
      awaitFinalizers(namespace);
    }
    await()
        .until(
            () ->
                cluster
                    .controller()
                    .metrics()
                    .samples("clustersecret_copies_wanted", "clustersecret", name())
                    .isEmpty());
  }

  @Test
  void aCopyHasItsMarksAndTheMetadataThatIsNotBookkeeping() {
    String a = cluster.createNamespace("a");
    cluster.apply(
        """
        apiVersion: clustersecret.io/v1
        kind: ClusterSecret
        metadata:
          name: ${test}-secret
          labels: {team: platform, gone: soon, app.kubernetes.io/name: x, kustomize.toolkit.fluxcd.io/name: x, argocd.argoproj.io/secret-type: repository}
          annotations: {note: hello, meta.helm.sh/release-name: x}
        """
            + withKind(match("a") + data(1)));
    cluster.awaitReady(name());

    var metadata = copy(a).getMetadata();
    assertThat(metadata.getLabels())
        .isEqualTo(
            Map.of(
                "clustersecret.io",
                "true",
                "team",
                "platform",
                "gone",
                "soon",
                "argocd.argoproj.io/secret-type",
                "repository"));
    assertThat(metadata.getAnnotations())
        .isEqualTo(
            Map.of(
                "note",
                "hello",
                "clustersecret.io/created-by",
                "ClusterSecrets",
                "clustersecret.io/owner",
                name(),
                "clustersecret.io/place",
                place(a),
                "clustersecret.io/changed-at",
                metadata.getAnnotations().get("clustersecret.io/changed-at"),
                "clustersecret.io/labels",
                "argocd.argoproj.io/secret-type,gone,team",
                "clustersecret.io/annotations",
                "note"));
    String uid = cluster.clusterSecret(name()).at("/metadata/uid").asText();
    assertThat(metadata.getOwnerReferences())
        .containsExactly(
            new OwnerReference("clustersecret.io/v1", false, true, "ClusterSecret", name(), uid));

    patchCopy(a, "{'metadata':{'labels':{'theirs':'kept'}}}");
    cluster.patchClusterSecret(
        name(), "{\"metadata\":{\"labels\":{\"gone\":null},\"annotations\":{\"note\":null}}}");
    await()
        .untilAsserted(
            () ->
                assertThat(copy(a).getMetadata().getLabels())
                    .containsEntry("theirs", "kept")
                    .doesNotContainKey("gone"));
    assertThat(copy(a).getMetadata().getAnnotations())
        .doesNotContainKeys("note", "clustersecret.io/annotations");
  }

  @Test
  void ourLabelsAreRemovedEvenWhenThereAreTooManyToRemember() {
    String a = cluster.createNamespace("a");
    String labels =
        IntStream.range(0, 200)
            .mapToObj(i -> "example.com/label-" + i + ": x")
            .collect(Collectors.joining(", "));
    applyReady(match("a") + data(1) + "target: {labels: {" + labels + "}}");
    assertThat(copy(a).getMetadata().getLabels()).hasSize(201);

    applyReady(match("a") + data(1));

    assertThat(copy(a).getMetadata().getLabels()).containsOnlyKeys("clustersecret.io");
  }

  @Test
  void aDamagedCopyIsPutRightAndOthersMetadataSurvives() {
    String a = cluster.createNamespace("a");
    applyReady(match("a") + data(1));

    deleteSecret(a, name());
    awaitToken(a, 1);

    patchCopy(
        a,
        "{'metadata':{'labels':{'theirs':'1'},'annotations':{'theirs':'2'},'finalizers':['example.com/theirs']},'data':{'token':'eA==','extra':'eA=='}}");
    awaitToken(a, 1);

    patchCopy(a, "{'metadata':{'labels':{'clustersecret.io':null},'ownerReferences':null}}");
    await()
        .untilAsserted(
            () ->
                assertThat(copy(a).getMetadata().getLabels())
                    .containsEntry("clustersecret.io", "true"));
    assertThat(copy(a).getMetadata().getOwnerReferences()).hasSize(1);

    applyReady(match("a") + data(2));
    var metadata = copy(a).getMetadata();
    assertThat(metadata.getLabels()).containsEntry("theirs", "1");
    assertThat(metadata.getAnnotations()).containsEntry("theirs", "2");
    assertThat(metadata.getFinalizers()).containsExactly("example.com/theirs");
    patchCopy(a, "{'metadata':{'finalizers':null}}");
  }

  @Test
  void aCopyThatAFinalizerHoldsGetsNoNewValueAndIsAFailure() {
    String a = cluster.createNamespace("a");
    applyReady(match("a") + data(1));
    patchCopy(a, "{'metadata':{'finalizers':['example.com/theirs']}}");
    deleteSecret(a, name());
    setToken(2);

    assertThat(cluster.awaitReason(name(), "WriteFailed").at("/failures/0/message").asText())
        .contains("finalizer");
    assertToken(a, 1);
    patchCopy(a, "{'metadata':{'finalizers':null}}");
    awaitToken(a, 2);
  }

  @Test
  void theLongestNameAndTheLargestAndEmptiestDataWork() {
    String a = cluster.createNamespace("a");
    String name = (cluster.prefix() + "-" + "n".repeat(253)).substring(0, 253);
    String large = value("x".repeat((1 << 20) - value("").length()));
    cluster
        .kubectlWithInput(
            manifest(name, match("a") + "stringData: {token: " + large + "}"), "create", "-f", "-")
        .orThrow();
    cluster.awaitReady(name);
    assertThat(large.equals(cluster.values(a, name).get("token"))).isTrue();

    cluster.patchClusterSecret(
        name, "{\"stringData\":{\"token\":null},\"safeguards\":{\"allowEmpty\":[\"*\"]}}");
    cluster.awaitReady(name);
    assertThat(cluster.values(a, name)).isEmpty();
  }

  @Test
  @Tag("long")
  void doubtNeverDeletes_anInvalidClusterSecretKeepsItsCopiesAndDisturbsNoOther() {
    String a = cluster.createNamespace("a");
    applyReady(match("a") + data(1));
    String version = version(copy(a));

    for (String[] mistake :
        new String[][] {
          {
            "matchNamespace: ['*-qa']\n" + data(2),
            "matchNamespace[0]: \"*-qa\" is a glob, not a regular expression; write \".*-qa$\""
          },
          {
            match("none") + "data: {token: '" + value("!") + "'}",
            "data[token]: is not base64: it has a character that base64 does not use"
          }
        }) {
      assertThat(cluster.tryApply(manifest(name(), mistake[0])).err())
          .contains(mistake[1])
          .doesNotContain(value(""));
      cluster.applyUnchecked(manifest(name(), mistake[0]));
      assertThat(cluster.awaitReason(name(), "Invalid").at("/conditions/0/message").asText())
          .startsWith(mistake[1]);
    }
    // Deeper than a JSON parser allows by default, so it could fail the list for everyone.
    String deep = "{\"a\":".repeat(1500) + "1" + "}".repeat(1500);
    cluster.applyUnchecked(manifest(cluster.name("deep"), "data: {token: {a: 1}}\nextra: " + deep));
    cluster.controller().restart();

    cluster.apply(manifest(cluster.name("other"), match("a") + data(3)));
    cluster.awaitValues(a, cluster.name("other"), token(3));
    assertThat(version(copy(a))).isEqualTo(version);
    cluster.kubectl("delete", "clustersecret", "${test}-deep").orThrow();
  }

  @Test
  void aCatastrophicPatternFailsOneNamespaceWithNoCreateAndNoDelete() {
    String fine = cluster.createNamespace("b");
    String holding = cluster.createNamespace("a".repeat(50));
    applyReady(match("") + data(1));
    String empty = cluster.name("a".repeat(51));
    cluster.applyUnchecked(manifest(name(), match("b", "(.*a){20}x") + data(2)));
    cluster.awaitReason(name(), "Invalid");
    cluster.createNamespace("a".repeat(51));

    awaitStatus(
        status ->
            assertThat(status.path("failures").findValuesAsText("namespace"))
                .containsExactly(holding, empty));
    awaitToken(fine, 2);
    assertToken(holding, 1);
    assertThat(copy(empty)).isNull();
  }
}
