package io.clustersecret.e2e.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.e2e.sandbox.ClusterSecrets;
import io.clustersecret.e2e.sandbox.Metrics;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Other writers, and namespaces that refuse us. */
@Tag("long")
class ContentionIT extends Scenario {
  @Test
  void whileEverythingIsRewrittenNothingIsAnErrorAndThenWritesStop() throws Exception {
    List<String> namespaces = Stream.of("a", "b", "c").map(cluster::createNamespace).toList();
    applyReady(match("") + data(0));
    double errors = errors();
    long pid = cluster.controller().pid();
    AtomicInteger rounds = new AtomicInteger();

    try (var first = repeatedly(this::setToken);
        var second =
            repeatedly(
                i ->
                    patchCopy(
                        namespaces.get(i % 3),
                        "{'metadata':{'annotations':{'n':'" + i + "'}},'data':{'extra':'eA=='}}"));
        var third =
            repeatedly(
                i -> {
                  patchNamespace(
                      namespaces.get(i % 3),
                      "{'metadata':{'labels':{'n':'" + i + "'},'finalizers':null}}");
                  rounds.set(i);
                })) {
      await().until(() -> rounds.get() >= 80);
    }

    setToken("last");
    cluster.awaitReady(name());
    namespaces.forEach(namespace -> awaitFinalizers(namespace, FINALIZER));
    awaitQuiet();
    assertThat(status().path("synced").asInt()).as("nothing is left to retry").isEqualTo(3);
    namespaces.forEach(namespace -> assertToken(namespace, "last"));
    assertThat(cluster.controller().pid()).isEqualTo(pid);
    assertThat(errors()).isEqualTo(errors);
  }

  @Test
  void aProgramThatUndoesEachRepairMeetsABackoffAndIsNamed() throws Exception {
    String a = cluster.createNamespace("a");
    applyReady(match("a") + data(1));
    AtomicInteger undone = new AtomicInteger();

    try (var fighter =
        repeatedly(
            i -> {
              if (token(1).equals(cluster.values(a, name()))) {
                undone.incrementAndGet();
                patch(
                    "/api/v1/namespaces/" + a + "/secrets/" + name(),
                    "{'data':{'token':'eA=='}}",
                    "rival-operator");
              }
            })) {
      assertThat(cluster.awaitReason(name(), "Conflict").at("/failures/0/message").asText())
          .startsWith("the field manager \"rival-operator\" keeps undoing");
    }

    assertThat(undone.get()).isBetween(11, 15);
    cluster.awaitReady(name());
    assertToken(a, 1);
  }

  @Test
  void aQuotaIsNamedDelaysNoOtherNamespaceAndHealsByItself() {
    String full = cluster.createNamespace("a-full");
    String fine = cluster.createNamespace("b");
    cluster.kubectl("-n", full, "create", "quota", "no-secrets", "--hard=secrets=0").orThrow();
    await()
        .until(
            () ->
                cluster
                    .kubectl("-n", full, "create", "secret", "generic", "probe", "--dry-run=server")
                    .err()
                    .contains("exceeded quota"));

    apply(match("") + data(1));
    awaitToken(fine, 1);
    JsonNode failure = cluster.awaitReason(name(), "WriteFailed").at("/failures/0");
    assertThat(failure.path("namespace").asText()).isEqualTo(full);
    assertThat(failure.path("message").asText())
        .isEqualTo("refused by the resource quota no-secrets");
    assertThat(
            cluster
                .controller()
                .metrics()
                .sum("clustersecret_copies_failed", "clustersecret", name()))
        .isEqualTo(1);
    assertThat(cluster.controller().metrics().sum("clustersecret_errors_total", "reason", "Quota"))
        .isPositive();

    cluster.kubectl("-n", full, "delete", "quota", "no-secrets").orThrow();
    cluster.awaitReady(name());
    assertToken(full, 1);
    assertThat(cluster.controllerLog().problems()).as("one line, however many retries").hasSize(1);
    await()
        .untilAsserted(
            () ->
                assertThat(events())
                    .extracting(event -> event.getType() + " " + event.getReason())
                    .containsExactlyInAnyOrder("Warning WriteFailed", "Normal Synced"));
  }

  @Test
  void aStatusThatIsAlwaysRefusedIsLoggedOnceAndHeals() {
    cluster.apply(
        """
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicy
        metadata: {name: "${test}-status"}
        spec:
          matchConstraints:
            resourceRules: [{apiGroups: [clustersecret.io], apiVersions: [v1], resources: [clustersecrets/status], operations: [UPDATE], resourceNames: ["${test}-secret"]}]
          validations: [{expression: "false"}]
        """);
    String binding =
        "{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: '${test}-status'}, spec: {policyName: '${test}-status', validationActions: [Deny]}}";
    cluster.apply(binding);
    apply("matchNamespace: []\n" + data(1));
    await()
        .until(
            () ->
                !cluster
                    .kubectl(
                        "patch",
                        "csec",
                        name(),
                        "--subresource=status",
                        "--type=merge",
                        "-p",
                        "{}",
                        "--dry-run=server")
                    .succeeded());

    setToken(2);

    await()
        .untilAsserted(
            () ->
                assertThat(cluster.controllerLog().problems())
                    .singleElement()
                    .asString()
                    .contains("Cannot report the status of " + name()));
    cluster
        .kubectl(
            "delete",
            "validatingadmissionpolicybinding,validatingadmissionpolicy",
            "${test}-status")
        .orThrow();
    cluster.awaitReady(name());
  }

  @Test
  void rolloutsAreOneCountedEventAndOneLogLineEach() {
    Stream.of("a", "b", "c").forEach(cluster::createNamespace);
    applyReady(match("") + data(1));
    setToken(2);
    cluster.awaitReady(name());

    await()
        .untilAsserted(
            () ->
                assertThat(events())
                    .singleElement()
                    .extracting(Event::getCount, Event::getMessage)
                    .containsExactly(
                        2, "3 of 3 namespaces synced (0 created, 3 updated, 0 deleted)"));
    assertThat(cluster.controllerLog().lines())
        .filteredOn(line -> line.contains(" INFO ") && line.contains(name()))
        .hasSize(2);
    Metrics metrics = cluster.controller().metrics();
    assertThat(metrics.sum("clustersecret_copies_synced", "clustersecret", name())).isEqualTo(3);
    assertThat(metrics.sum("clustersecret_propagation_seconds_count")).isGreaterThanOrEqualTo(2);
    assertThat(metrics.text()).doesNotContain(cluster.name("a"));
  }

  @Test
  void aSuccessorOfTheSameNameGetsItsOwnEvent() {
    String suspended = manifest(name(), "matchNamespace: []\nsuspend: true\n" + data(1));
    GenericKubernetesResource object =
        cluster
            .client()
            .getKubernetesSerialization()
            .unmarshal(suspended, GenericKubernetesResource.class);
    for (int round = 0; round < 2; round++) {
      deleteClusterSecret(name());
      String uid =
          ClusterSecrets.in(cluster.client()).resource(object).create().getMetadata().getUid();

      await("an Event of " + uid)
          .until(
              () ->
                  events().stream()
                      .anyMatch(event -> event.getInvolvedObject().getUid().equals(uid)));
    }
  }

  private List<Event> events() {
    return cluster
        .client()
        .v1()
        .events()
        .inNamespace("default")
        .withField("involvedObject.name", name())
        .list()
        .getItems();
  }
}
