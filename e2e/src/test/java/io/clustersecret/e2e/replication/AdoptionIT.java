package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Taking over from another replicator: {@code Adopt}, its marks, and {@code anyOf}. */
class AdoptionIT extends Scenario {
  private static final String THEIR_MARKS =
      "{'metadata':{'labels':{'kubed.appscode.com/origin.name':'x','team':'a'},'annotations':{'reflector.v1.k8s.emberstack.com/reflects':'a/b','replicator.v1.mittwald.de/replicated-keys':'token','note':'kept'}}}";

  @Test
  void adoptTakesOnlyWhatAlreadyHoldsTheWantedBytes() {
    String same = cluster.createNamespace("a");
    String other = cluster.createNamespace("b");
    String uid = uid(cluster.putSecret(same, name(), token(1)));
    patchCopy(same, THEIR_MARKS);
    String version = version(cluster.putSecret(other, name(), token(0)));

    apply(match("a", "b") + data(1) + "conflictPolicy: Adopt");

    awaitStatus(
        status ->
            assertThat(status.at("/conditions/0/message").asText())
                .isEqualTo(
                    "1 of 2 namespaces synced; "
                        + other
                        + ": a foreign "
                        + cluster.kind()
                        + " with other data is in the way; delete it, or set conflictPolicy: Replace"));
    assertThat(uid(copy(same))).isEqualTo(uid);
    assertOnlyOthersMetadataIsLeft(same);
    // No data changed, so no workload is stale.
    assertThat(copy(same).getMetadata().getAnnotations())
        .doesNotContainKey("clustersecret.io/changed-at");
    assertThat(version(copy(other))).isEqualTo(version);

    cluster.putSecret(other, name(), token(1));
    cluster.awaitReady(name());
    setToken(2);
    awaitToken(same, 2);
    awaitToken(other, 2);
    assertThat(cluster.controllerLog().text()).doesNotContain("overwritten");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void replaceRemovesOtherReplicatorsMarksToo(boolean immutable) {
    String team = cluster.createNamespace("a");
    cluster.putSecret(team, name(), token(0));
    patchCopy(team, THEIR_MARKS);
    patchCopy(team, "{'immutable':" + immutable + "}");

    applyReady(match("a") + data(1) + "conflictPolicy: Replace");

    assertOnlyOthersMetadataIsLeft(team);
  }

  @Test
  void aLabelMovesANamespaceInAndOutOfOneTermWhileAnotherAdmitsItsLabels() {
    String named = cluster.createNamespace("a");
    String labelled = cluster.createNamespace("b");
    applyReady(
        data(1)
            + "anyOf: [{matchNamespace: ['${test}-a']}, {namespaceSelector: {matchLabels: {wants: '${test}'}}}]");
    assertToken(named, 1);
    assertThat(copy(labelled)).isNull();

    patchNamespace(labelled, "{'metadata':{'labels':{'wants':'" + cluster.prefix() + "'}}}");
    awaitToken(labelled, 1);
    patchNamespace(labelled, "{'metadata':{'labels':{'wants':null}}}");
    awaitNoCopy(labelled);
    awaitToken(cluster.createNamespace("a2"), 1);
  }

  private void assertOnlyOthersMetadataIsLeft(String namespace) {
    ObjectMeta metadata = copy(namespace).getMetadata();
    assertThat(metadata.getLabels()).containsOnlyKeys("team", "clustersecret.io");
    assertThat(metadata.getAnnotations().keySet())
        .filteredOn(key -> !key.startsWith("clustersecret.io/"))
        .containsExactly("note");
  }
}
