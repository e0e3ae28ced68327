package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceQuotaBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What status, Events, the log and the metrics say when namespaces fail. */
class FailureReportsIT extends Scenario {
  @Test
  @Tag("long")
  void everyCauseIsShownTheCountsAreFinalAndTenantsAreTold() {
    List<String> full = namespaces("a-full-", 20);
    List<String> taken = namespaces("b-taken-", 10);
    List<String> well = namespaces("c-well-", 11);
    full.forEach(namespace -> limitSecrets(namespace, 0));
    full.forEach(this::awaitFullQuota);
    taken.forEach(namespace -> cluster.putSecret(namespace, name(), token("foreign")));

    apply(match("") + data(1));

    awaitStatus(
        status ->
            assertThat(status.path("synced") + " and " + status.path("failed"))
                .isEqualTo("11 and 30"));
    assertThat(status().path("failures").findValuesAsText("reason"))
        .hasSize(20)
        .contains("WriteFailed", "Conflict");
    assertThat(status().path("causes"))
        .map(
            cause ->
                cause.path("reason").asText()
                    + " "
                    + cause.path("count")
                    + " "
                    + cause.path("namespaces").size())
        .containsExactly("WriteFailed 20 20", "Conflict 10 10");
    String counts = "11 of 41 namespaces synced";
    await()
        .untilAsserted(
            () ->
                assertThat(events("default", name()))
                    .anySatisfy(event -> assertThat(event).contains(counts, "(and 29 more)")));
    await()
        .untilAsserted(
            () -> assertThat(cluster.controllerLog().text()).contains(counts + ", 30 failed"));
    awaitEvent(
        full.get(0),
        name(),
        "Warning WriteFailed Secret: the ClusterSecret "
            + name()
            + " cannot keep this Secret right: refused by the resource quota secrets");
    awaitEvent(taken.get(0), name(), "Warning Conflict Secret: ");
    assertThat(events(well.get(0), name())).isEmpty();

    String late = well.get(0);
    limitSecrets(late, 0);
    awaitFullQuota(late);
    deleteSecret(late, name());

    await()
        .untilAsserted(
            () ->
                assertThat(cluster.controllerLog().problems())
                    .anyMatch(line -> line.contains(late)));
    for (String namespace : Stream.of(full, taken, List.of(late)).flatMap(List::stream).toList()) {
      assertThat(cluster.controllerLog().problems())
          .filteredOn(line -> line.contains(namespace))
          .hasSize(1);
    }
  }

  @Test
  void aTenantIsToldThatReplaceOverwroteItsSecret() {
    String a = cluster.createNamespace("a");
    cluster.putSecret(a, name(), token("foreign"));

    applyReady(match("a") + data(1) + "conflictPolicy: Replace");

    awaitEvent(
        a, name(), "Warning Replaced Secret: the ClusterSecret " + name() + " has overwritten");
  }

  @Test
  void theWideListHasTheTargetAndTheLastSync() {
    cluster.createNamespace("a");
    applyReady(match("a") + data(1) + "target: {name: renamed}");

    assertThat(cluster.kubectl("get", "csec", name(), "-o=wide").out())
        .containsPattern("TARGET +LAST SYNC")
        .containsPattern("renamed +\\d+s");
  }

  @Test
  void anImmutableCopyUnderAFullQuotaStaysAndStatusSaysWhatToDo() {
    String a = cluster.createNamespace("a");
    applyReady(match("a") + data(1) + "target: {immutable: true}");
    limitSecrets(a, 1);
    awaitFullQuota(a);

    setToken(2);

    assertThat(cluster.awaitReason(name(), "WriteFailed").at("/failures/0/message").asText())
        .contains(
            "resource quota secrets", "needs a delete and a create", "raise the quota by one");
    assertToken(a, 1);
    limitSecrets(a, 2);
    awaitToken(a, 2);
  }

  @Test
  @Tag("long")
  void aPolicyThatKeepsOurFinalizerOnANamespaceIsReportedAndNotWorkedRound() {
    String a = cluster.createNamespace("a");
    applyReady(match("a") + data(1));
    awaitFinalizers(a, FINALIZER);
    String policy =
        """
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicy
        metadata: {name: "${test}-frozen"}
        spec:
          matchConstraints:
            resourceRules:
              - {apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [UPDATE], resourceNames: ["${test}-a"]}
          validations: [{expression: "false"}]
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicyBinding
        metadata: {name: "${test}-frozen"}
        spec: {policyName: "${test}-frozen", validationActions: [Deny]}
        """;
    cluster.apply(policy);
    await()
        .until(
            () -> !cluster.kubectl("label", "namespace", a, "a=b", "--dry-run=server").succeeded());

    deleteNamespace(a);

    awaitEvent(
        "default", a, "Warning FinalizerStuck Namespace: cannot remove the finalizer " + FINALIZER);
    assertThat(events("default", a)).anyMatch(event -> event.contains(cluster.name("frozen")));
    await().until(() -> stuckNamespaces() == 1);
    assertThat(namespace(a).getFinalizers()).containsExactly(FINALIZER);

    cluster.kubectlWithInput(policy, "delete", "-f", "-").orThrow();
    await().until(() -> namespace(a) == null && stuckNamespaces() == 0);
  }

  private double stuckNamespaces() {
    return cluster.controller().metrics().sum("clustersecret_stuck_namespaces");
  }

  private List<String> namespaces(String stem, int count) {
    return IntStream.range(10, 10 + count)
        .mapToObj(i -> cluster.createNamespace(stem + i))
        .toList();
  }

  private void limitSecrets(String namespace, int most) {
    ResourceQuotaBuilder quota = new ResourceQuotaBuilder();
    quota.withNewMetadata().withNamespace(namespace).withName("secrets").endMetadata();
    quota.withNewSpec().addToHard("secrets", new Quantity(Integer.toString(most))).endSpec();
    cluster.client().resource(quota.build()).serverSideApply();
  }

  private void awaitFullQuota(String namespace) {
    Secret probe =
        new SecretBuilder()
            .withNewMetadata()
            .withNamespace(namespace)
            .withName("probe")
            .endMetadata()
            .build();
    await()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> cluster.client().resource(probe).dryRun().create())
                    .hasMessageContaining("exceeded quota"));
  }

  private void awaitEvent(String namespace, String subject, String start) {
    await()
        .untilAsserted(
            () ->
                assertThat(events(namespace, subject)).anyMatch(event -> event.startsWith(start)));
  }

  private List<String> events(String namespace, String subject) {
    return cluster
        .client()
        .v1()
        .events()
        .inNamespace(namespace)
        .withField("involvedObject.name", subject)
        .list()
        .getItems()
        .stream()
        .map(
            event ->
                "%s %s %s: %s"
                    .formatted(
                        event.getType(),
                        event.getReason(),
                        event.getInvolvedObject().getKind(),
                        event.getMessage()))
        .toList();
  }
}
