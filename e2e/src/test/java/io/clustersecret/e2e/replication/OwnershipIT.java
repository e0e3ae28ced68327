package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The first promise: we only touch what is ours. */
class OwnershipIT extends Scenario {
  @Test
  void aForeignSecretAndTheSourceAreUntouchedThroughCreateEditAndDelete() {
    String a = cluster.createNamespace("a");
    String taken = cluster.createNamespace("taken");
    String home = cluster.createNamespace("home");
    String foreign = version(cluster.putSecret(taken, name(), token("foreign")));
    String source = version(cluster.putSecret(home, name(), token(1)));

    apply(match("") + valueFrom(home, name()));
    awaitStatus(status -> assertThat(status.path("synced").asInt()).isEqualTo(1));
    JsonNode status = cluster.awaitReason(name(), "Conflict");
    assertThat(status.path("failures").findValuesAsText("namespace")).containsExactly(taken);
    assertThat(status.path("matched").asInt()).isEqualTo(2);

    String uid = uid(copy(a));
    apply(match("") + valueFrom(home, name()) + "target: {immutable: true}");
    await().until(() -> copy(a).getImmutable() != null);
    apply(match("") + valueFrom(home, name()));
    await("it is made again").until(() -> copy(a), copy -> copy != null && !uid(copy).equals(uid));
    applyReady(match("a") + valueFrom(home, name()));
    deleteClusterSecret(name());
    awaitNoCopy(a);

    assertThat(version(copy(taken))).isEqualTo(foreign);
    assertThat(version(copy(home))).isEqualTo(source);
    assertThat(cluster.controllerLog().problems())
        .singleElement()
        .asString()
        .contains("Conflict in " + taken);
  }

  @Test
  void aConflictHealsAsSoonAsTheForeignSecretIsDeleted() {
    String a = cluster.createNamespace("a");
    cluster.putSecret(a, name(), token("foreign"));
    apply(match("a") + data(1));
    cluster.awaitReason(name(), "Conflict");

    deleteSecret(a, name());

    cluster.awaitReady(name());
    assertToken(a, 1);
  }

  @Test
  void aDuplicateOfACopyIsLeftAloneUntilItsOwnerWantsThatPlace() {
    String a = cluster.createNamespace("a");
    String b = cluster.createNamespace("b");
    applyReady(match("a") + data(1));
    Secret duplicate = store().create(duplicateIn(b, copy(a)));

    applyReady(match("a") + data(2));
    assertThat(version(copy(b))).isEqualTo(version(duplicate));

    applyReady(match("a", "b") + data(3));
    assertToken(b, 3);
    assertThat(uid(copy(b))).isEqualTo(uid(duplicate));
  }

  @Test
  void aNamespaceRestoredUnderAnotherNameIsAdoptedButNotByAnotherClusterSecret() {
    String a = cluster.createNamespace("a");
    applyReady(match("a") + data(1));
    Secret backup = copy(a);
    // Velero, for one, restores objects without their owners.
    backup.getMetadata().setOwnerReferences(List.of());
    String restored = cluster.createNamespace("restored");
    String version = version(store().create(duplicateIn(restored, backup)));
    String other = cluster.name("other");

    cluster.apply(manifest(other, match("restored") + data(9) + "target: {name: " + name() + "}"));
    cluster.awaitReason(other, "Conflict");
    assertThat(version(copy(restored))).isEqualTo(version);

    applyReady(match("a", "restored") + data(2));
    assertToken(restored, 2);
    assertThat(copy(restored).getMetadata().getAnnotations())
        .containsEntry("clustersecret.io/place", place(restored));
    assertThat(copy(restored).getMetadata().getOwnerReferences())
        .isEqualTo(copy(a).getMetadata().getOwnerReferences());
  }

  @Test
  @Tag("long")
  void replaceExistingTakesAPlainSecretButNoSourceCopyOrControlledOne() {
    cluster.controller().set("REPLACE_EXISTING", "true").restart();
    String plain = cluster.createNamespace("plain");
    String source = cluster.createNamespace("source");
    String controlled = cluster.createNamespace("controlled");
    String copied = cluster.createNamespace("copied");
    cluster.putSecret(plain, name(), Map.of("old", value("foreign")));
    cluster.putSecret(source, name(), token("source"));
    cluster.putSecret(controlled, name(), token("controlled"));
    patchCopy(
        controlled,
        "{'metadata':{'ownerReferences':[{'apiVersion':'v1','kind':'Namespace','controller':true,'name':'%s','uid':'%s'}]}}"
            .formatted(controlled, namespace(controlled).getMetadata().getUid()));
    cluster.apply(
        manifest(
            cluster.name("other"),
            match("copied") + valueFrom(source, name()) + "target: {name: " + name() + "}"));
    cluster.awaitReady(cluster.name("other"));
    Supplier<List<String>> versions =
        () ->
            Stream.of(source, controlled, copied)
                .map(namespace -> version(copy(namespace)))
                .toList();
    List<String> before = versions.get();

    apply(match("") + data(1) + "conflictPolicy: Skip");
    awaitStatus(status -> assertThat(status.path("failed").asInt()).isEqualTo(4));
    apply(match("") + data(1));

    awaitToken(plain, 1);
    awaitStatus(
        status ->
            assertThat(status.path("failures").findValuesAsText("namespace"))
                .containsExactly(controlled, copied, source));
    assertThat(versions.get()).isEqualTo(before);
  }

  @Test
  void ofTwoThatWantOnePlaceTheHolderKeepsItAndTheOtherTakesOverWhenItIsFree() {
    String a = cluster.createNamespace("a");
    String second = cluster.name("second");
    applyReady(match("a") + data(1) + "conflictPolicy: Replace");
    String version = version(copy(a));

    cluster.apply(
        manifest(
            second,
            match("a") + data(2) + "conflictPolicy: Replace\ntarget: {name: " + name() + "}"));
    assertThat(cluster.awaitReason(second, "Conflict").at("/failures/0/message").asText())
        .endsWith("a copy of the ClusterSecret " + name());
    awaitQuiet();
    assertThat(version(copy(a))).isEqualTo(version);

    cluster.patchClusterSecret(name(), "{\"target\":{\"immutable\":true}}");
    for (int round = 3; round < 13; round++) {
      // It keeps the place through each recreation.
      setToken(round);
      awaitToken(a, round);
    }

    applyReady("matchNamespace: []\n" + data(1));
    cluster.awaitReady(second);
    assertToken(a, 2);
  }

  @Test
  void cascadeOrphanKeepsTheCopiesASuccessorAdoptsThemAndForegroundRemovesThem() {
    String a = cluster.createNamespace("a");
    String b = cluster.createNamespace("b");
    applyReady(match("a", "b") + data(1));
    awaitFinalizers(a, FINALIZER);
    String uid = uid(copy(a));

    cluster.kubectl("delete", "clustersecret", name(), "--cascade=orphan").orThrow();
    awaitFinalizers(a);
    assertThat(copy(a).getMetadata().getOwnerReferences()).isEmpty();
    assertToken(b, 1);

    applyReady(match("a") + data(2));
    assertThat(uid(copy(a))).isEqualTo(uid);
    assertToken(a, 2);
    assertThat(copy(b)).isNull();

    cluster.kubectl("delete", "clustersecret", name(), "--cascade=foreground").orThrow();
    awaitNoCopy(a);
    awaitFinalizers(a);
  }

  @Test
  void noCopyIsWrittenOnceTheDeletionHasBegun() {
    String a = cluster.createNamespace("a");
    applyReady(match("") + data(1));
    cluster.patchClusterSecret(name(), "{\"metadata\":{\"finalizers\":[\"example.com/held\"]}}");
    deleteClusterSecret(name());

    deleteSecret(a, name());
    String b = cluster.createNamespace("b");

    awaitFinalizers(a);
    cluster.awaitReason(name(), "Suspended");
    awaitQuiet();
    assertThat(copy(a)).isNull();
    assertThat(copy(b)).isNull();
  }

  private static Secret duplicateIn(String namespace, Secret copy) {
    return copy.edit()
        .editMetadata()
        .withNamespace(namespace)
        .withResourceVersion(null)
        .withUid(null)
        .endMetadata()
        .build();
  }
}
