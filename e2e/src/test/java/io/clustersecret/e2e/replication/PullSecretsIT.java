package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The imagePullSecrets entries of ServiceAccounts. */
class PullSecretsIT extends Scenario {
  static final String DOCKER =
      "type: kubernetes.io/dockerconfigjson\nstringData: {.dockerconfigjson: '{\"auths\":{\"r\":{\"auth\":\""
          + value(1)
          + "\"}}}'}\n";

  @Test
  void theDefaultServiceAccountHasItsEntryFromItsFirstVersionAndSoAPodHasIt() {
    String probe = cluster.createNamespace("probe");
    applyReady(match("") + DOCKER + "serviceAccounts: [default, probe]");
    await("the webhook knows the ClusterSecret")
        .until(
            () ->
                cluster
                    .kubectl(
                        "-n",
                        probe,
                        "create",
                        "serviceaccount",
                        "probe",
                        "--dry-run=server",
                        "-o",
                        "json")
                    .out()
                    .contains(name()));
    String a = cluster.name("a");
    List<List<String>> versions = new CopyOnWriteArrayList<>();

    try (var watch =
        cluster
            .client()
            .serviceAccounts()
            .inNamespace(a)
            .inform(
                new Versions<>(account -> versions.add(names(account.getImagePullSecrets()))))) {
      cluster.createNamespace("a");
      Pod pod =
          new PodBuilder()
              .withNewMetadata()
              .withName("first")
              .withNamespace(a)
              .endMetadata()
              .withNewSpec()
              .addNewContainer()
              .withName("c")
              .withImage("none")
              .endContainer()
              .endSpec()
              .build();
      Pod created =
          await()
              .pollInterval(Duration.ofMillis(5))
              .ignoreException(KubernetesClientException.class)
              .until(() -> cluster.client().resource(pod).create(), Objects::nonNull);

      assertThat(names(created.getSpec().getImagePullSecrets())).containsExactly(name());
      awaitQuiet();
      assertThat(versions).containsExactly(List.of(name()));
    }
  }

  @Test
  @Tag("long")
  void withTheWebhookDownTheControllerAddsTheEntry() {
    applyReady(match("") + DOCKER + "serviceAccounts: ['*']");
    cluster.webhook().stop();

    String a = cluster.createNamespace("a");
    create(a, "builder");

    awaitEntries(a, "default", name());
    awaitEntries(a, "builder", name());
  }

  @Test
  void othersKeepTheirOrderAndAnEntryThatAPersonPutThereIsNeverRemoved() {
    String a = cluster.createNamespace("a");
    create(a, "builder", "z", "a");
    create(a, "manual", name(), "z");
    create(a, "unnamed");

    applyReady(match("a") + DOCKER + "serviceAccounts: [builder, manual]");
    assertThat(entries(a, "builder")).containsExactly("z", "a", name());
    assertThat(entries(a, "unnamed")).isEmpty();

    applyReady(match("a") + DOCKER + "serviceAccounts: [builder, manual]\ntarget: {name: renamed}");
    awaitEntries(a, "builder", "z", "a", "renamed");

    applyReady("matchNamespace: []\n" + DOCKER + "serviceAccounts: [builder, manual]");
    awaitEntries(a, "builder", "z", "a");
    awaitEntries(a, "manual", name(), "z");
    assertThat(account(a, "builder").getMetadata().getAnnotations()).isEmpty();
  }

  @Test
  @Tag("long")
  void ourEntriesGoWithTheirClusterSecretEvenIfThatWasWhileWeWereDown() {
    String a = cluster.createNamespace("a");
    String second = cluster.name("second");
    create(a, "builder", "theirs");
    applyReady(match("a") + DOCKER + "serviceAccounts: [builder]");
    cluster.apply(manifest(second, match("a") + DOCKER + "serviceAccounts: [builder]"));
    awaitEntries(a, "builder", "theirs", name(), second);

    deleteClusterSecret(second);
    awaitEntries(a, "builder", "theirs", name());

    cluster.controller().stop();
    deleteClusterSecret(name());
    awaitNoCopy(a);
    cluster.controller().start();
    awaitEntries(a, "builder", "theirs");
  }

  @Test
  void aForeignSecretIsNotHandedOut() {
    String a = cluster.createNamespace("a");
    cluster.putSecret(a, name(), token("foreign"));
    apply(match("a") + DOCKER + "serviceAccounts: [builder]");
    cluster.awaitReason(name(), "Conflict");

    create(a, "builder");

    awaitEntries(a, "builder");
    deleteSecret(a, name());
    awaitEntries(a, "builder", name());
  }

  private void create(String namespace, String name, String... pullSecrets) {
    ServiceAccountBuilder account =
        new ServiceAccountBuilder()
            .withNewMetadata()
            .withNamespace(namespace)
            .withName(name)
            .endMetadata();
    Arrays.stream(pullSecrets).forEach(account::addNewImagePullSecret);
    cluster.client().resource(account.build()).create();
  }

  private ServiceAccount account(String namespace, String name) {
    return await()
        .until(
            () -> cluster.client().serviceAccounts().inNamespace(namespace).withName(name).get(),
            Objects::nonNull);
  }

  private List<String> entries(String namespace, String name) {
    return names(account(namespace, name).getImagePullSecrets());
  }

  private void awaitEntries(String namespace, String name, String... expected) {
    await().untilAsserted(() -> assertThat(entries(namespace, name)).containsExactly(expected));
  }

  private static List<String> names(List<LocalObjectReference> references) {
    return references.stream().map(LocalObjectReference::getName).toList();
  }
}
