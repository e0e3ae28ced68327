package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.OwnerReference;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Selection by label, the copies' name and immutability, and the policies. */
class PoliciesIT extends Scenario {
  @Test
  void labellingUnlabellingAndOptingOutGiveAndRevoke() {
    String a = cluster.createNamespace("a");
    String unmatched = cluster.createNamespace("unmatched");
    patchNamespace(unmatched, "{'metadata':{'labels':{'env':'prod'}}}");
    applyReady(
        match("a")
            + data(1)
            + "namespaceSelector: {matchLabels: {env: prod}, matchExpressions: [{key: legacy, operator: DoesNotExist}]}");
    assertThat(copy(a)).isNull();

    for (String[] change :
        new String[][] {
          {"'labels':{'env':'prod'}", "'labels':{'env':null}"},
          {"'labels':{'env':'prod'}", "'labels':{'legacy':''}"},
          {"'labels':{'legacy':null}", "'annotations':{'clustersecret.io/exclude':'*'}"},
          {
            "'annotations':{'clustersecret.io/exclude':'other'}",
            "'annotations':{'clustersecret.io/exclude':'other, " + name() + "'}"
          }
        }) {
      patchNamespace(a, "{'metadata':{" + change[0] + "}}");
      awaitToken(a, 1);
      patchNamespace(a, "{'metadata':{" + change[1] + "}}");
      awaitNoCopy(a);
    }
    assertThat(copy(unmatched)).isNull();
  }

  @Test
  void anEmptyOrMisshapenSelectorNeverWidensEvenBehindTheWebhooksBack() {
    String a = cluster.createNamespace("a");
    List<String> selectors =
        List.of(
            "{}",
            "{env: prod}",
            "{matchLabels: {}}",
            "{matchExpressions: [{key: env, operator: NotIn}]}",
            "env=prod");
    String manifests =
        IntStream.range(0, selectors.size())
            .mapToObj(
                i ->
                    manifest(
                        cluster.name("s" + i),
                        match("a") + data(1) + "namespaceSelector: " + selectors.get(i)))
            .collect(Collectors.joining("\n---\n"));

    assertThat(cluster.tryApply(manifests, "--validate=false").out()).isEmpty();
    cluster.applyUnchecked(manifests);

    IntStream.range(0, selectors.size())
        .forEach(i -> cluster.awaitReason(cluster.name("s" + i), "Invalid"));
    assertThat(copiesIn(a)).isEmpty();
  }

  @Test
  void afterARenameTheOldCopyStaysUntilTheNewOneExists() {
    String a = cluster.createNamespace("a");
    String blocked = cluster.createNamespace("blocked");
    cluster.putSecret(blocked, "renamed", token("foreign"));
    applyReady(match("") + data(1));

    apply(match("") + data(2) + "target: {name: renamed, labels: {app.kubernetes.io/name: set}}");
    awaitNoCopy(a);
    assertThat(cluster.values(a, "renamed")).isEqualTo(token(2));
    assertThat(cluster.secret(a, "renamed").getMetadata().getLabels())
        .containsEntry("app.kubernetes.io/name", "set");
    cluster.awaitReason(name(), "Conflict");
    assertToken(blocked, 1);

    deleteSecret(blocked, "renamed");
    awaitNoCopy(blocked);
    assertThat(cluster.values(blocked, "renamed")).isEqualTo(token(2));
  }

  @Test
  void anImmutableCopyRotatesAndCanBecomeMutableAgain() {
    String a = cluster.createNamespace("a");
    applyReady(match("a") + data(1));
    String uid = uid(copy(a));

    applyReady(match("a") + data(1) + "target: {immutable: true}");
    applyReady(match("a") + data(1) + "target: {immutable: true, annotations: {note: new}}");
    assertThat(uid(copy(a))).isEqualTo(uid);

    applyReady(match("a") + data(2) + "target: {immutable: true}");
    assertToken(a, 2);
    assertThat(copy(a).getImmutable()).isTrue();

    applyReady(match("a") + data(2));
    assertThat(copy(a).getImmutable()).isNull();
  }

  @Test
  void whileSuspendedNothingIsMadeChangedOrRevokedAndResumingCatchesUp() {
    String kept = cluster.createNamespace("kept");
    String dropped = cluster.createNamespace("dropped");
    String added = cluster.createNamespace("added");
    applyReady(match("kept", "dropped") + data(1));

    apply(match("kept", "added") + data(2) + "suspend: true");
    cluster.awaitReason(name(), "Suspended");
    awaitQuiet();
    assertToken(kept, 1);
    assertToken(dropped, 1);
    assertThat(copy(added)).isNull();

    applyReady(match("kept", "added") + data(2));
    assertToken(kept, 2);
    assertToken(added, 2);
    assertThat(copy(dropped)).isNull();
  }

  @Test
  void orphanCopiesOutliveTheirClusterSecretEvenIfThatWasSetWhileSuspendedAndWithoutASource() {
    String a = cluster.createNamespace("a");
    cluster.putSecret(a, "source", token(1));
    applyReady(match("a") + valueFrom(a, "source"));
    awaitFinalizers(a, FINALIZER);
    deleteSecret(a, "source");

    apply(match("a") + valueFrom(a, "source") + "suspend: true\ndeletionPolicy: Orphan");
    cluster.awaitReason(name(), "Suspended");
    assertThat(copy(a).getMetadata().getOwnerReferences())
        .as("once observedGeneration has caught up")
        .isEmpty();
    assertThat(namespace(a).getFinalizers()).containsExactly(FINALIZER);

    deleteClusterSecret(name());
    awaitFinalizers(a);
    assertToken(a, 1);
  }

  @Test
  void anInvalidClusterSecretDoesNotClaimThatOrphanHasReachedItsCopies() {
    cluster.createNamespace("a");
    applyReady(match("a") + data(1));

    cluster.applyUnchecked(
        manifest(name(), "matchNamespace: ['*']\n" + data(1) + "deletionPolicy: Orphan"));

    awaitStatus(
        status -> assertThat(status.at("/conditions/0/reason").asText()).isEqualTo("Invalid"));
    assertThat(status().path("observedGeneration").asInt()).isEqualTo(1);
  }

  @Test
  void observedGenerationWaitsUntilTheDeletionPolicyHasReachedEveryCopy() throws IOException {
    String a = cluster.createNamespace("a");
    applyReady(match("a") + data(1));

    try (var webhook = OtherWebhook.denying(cluster, a, "CREATE, UPDATE")) {
      apply(match("a") + data(1) + "deletionPolicy: Orphan");

      awaitStatus(
          status ->
              assertThat(status.at("/conditions/0/reason").asText()).isEqualTo("WriteFailed"));
      assertThat(status().path("observedGeneration").asInt()).isEqualTo(1);
    }
    assertThat(cluster.awaitReady(name()).path("observedGeneration").asInt()).isEqualTo(2);
  }

  @Test
  void twoClusterSecretsThatSwapTheirNamesTakeEachOthersCopiesOverInPlace() {
    String a = cluster.createNamespace("a");
    String second = cluster.name("second");
    applyReady(match("a") + data(1) + "target: {name: one}");
    cluster.apply(manifest(second, match("a") + data(2) + "target: {name: two}"));
    cluster.awaitReady(second);
    Supplier<List<String>> uids =
        () -> List.of(uid(cluster.secret(a, "one")), uid(cluster.secret(a, "two")));
    List<String> before = uids.get();

    apply(match("a") + data(1) + "target: {name: two}");
    cluster.apply(manifest(second, match("a") + data(2) + "target: {name: one}"));

    cluster.awaitReady(name());
    cluster.awaitReady(second);
    assertThat(cluster.values(a, "two")).isEqualTo(token(1));
    assertThat(cluster.values(a, "one")).isEqualTo(token(2));
    assertThat(uids.get()).isEqualTo(before);
    assertThat(cluster.secret(a, "one").getMetadata().getOwnerReferences())
        .extracting(OwnerReference::getName)
        .containsExactly(second);
  }

  @Test
  void aLabelThatNothingSelectsBySetsNoWorkerGoing() {
    String a = cluster.createNamespace("a");
    applyReady(match("a") + data(1));
    cluster.apply(manifest(cluster.name("other"), match("none") + data(1)));
    cluster.awaitReady(cluster.name("other"));
    awaitFinalizers(a, FINALIZER);
    Supplier<Double> jobs =
        () -> cluster.controller().metrics().sum("clustersecret_queue_wait_seconds_count");
    double before = jobs.get();

    // The finalizer's return shows that the controller has seen the change.
    patchNamespace(a, "{'metadata':{'labels':{'colour':'red'},'finalizers':null}}");
    awaitFinalizers(a, FINALIZER);

    assertThat(jobs.get()).isEqualTo(before);
  }
}
