package io.clustersecret.e2e.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.ClusterAccess;
import io.clustersecret.e2e.sandbox.ApiRequests;
import io.clustersecret.e2e.sandbox.Kubeconfig;
import io.clustersecret.e2e.sandbox.Sandbox;
import io.clustersecret.e2e.sandbox.Settings;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the released version stored opens whole in this one. */
@Tag("long")
class HandoverIT extends ClusterAccess {
  /** The fields of one ClusterSecret of each kind, by its name. */
  private static final Map<String, String> KINDS =
      Map.of(
          "inline", "stringData: {token: one}",
          "compatible",
              "data: {valueFrom: {secretKeyRef: {namespace: ${test}-home, name: source, keys: [token]}}}",
          "composed",
              "sources: [{secretRef: {namespace: ${test}-home, name: source}, rename: {token: also}}]\nstringData: {token: one}",
          "chained", "sources: [{secretRef: {namespace: ${test}-team-a, name: inline}}]",
          "labelled",
              "stringData: {token: one}\ntarget: {name: renamed, labels: {b: b, a: a}, annotations: {note: é}}\nnamespaceSelector: {matchExpressions: [{key: absent, operator: DoesNotExist}]}",
          "immutable", "stringData: {token: one}\ntarget: {immutable: true}",
          "orphan", "stringData: {token: one}\ndeletionPolicy: Orphan",
          "replacing", "stringData: {token: one}\nconflictPolicy: Replace",
          "adopting", "stringData: {token: one}",
          "pull",
              "stringData: {token: one, .dockerconfigjson: '{}'}\ntype: kubernetes.io/dockerconfigjson\nserviceAccounts: ['*']");

  /** ClusterSecrets that are not Ready, by their reasons. */
  private static final Map<String, String> STALLED =
      Map.of("suspended", "Suspended", "blocked", "Conflict", "sourceless", "SourceNotFound");

  @TempDir Path dir;
  private Sandbox sandbox;
  private List<String> teams;

  @Override
  public Kubeconfig kubeconfig() {
    return sandbox.kubeconfig();
  }

  @Override
  public KubernetesClient client() {
    return sandbox.client();
  }

  @AfterEach
  void stop() {
    Sandbox.down(dir);
  }

  @Test
  void noCopyIsWrittenAtTheHandoverAndEverythingRotatesAfterIt() {
    takeNewPrefix();
    Path release = ReleasedCommit.build(ReleasedCommit.FORMAT_1);
    try (Sandbox released = new Sandbox(dir, Settings.DEFAULT.withCheckout(release));
        Sandbox current = new Sandbox(dir, Settings.DEFAULT)) {
      sandbox = released.up();
      storeOneOfEverything();
      released.controller().stop();
      released.webhook().stop();
      List<String> before = versions();
      ApiRequests requests = apiRequests();

      sandbox = current.up();
      await("it has judged them all")
          .until(
              () ->
                  current.controller().metrics().samples("clustersecret_ready").size()
                      == KINDS.size() + STALLED.size());
      await("we no longer manage the lists, which would make others' applies fail")
          .until(
              () ->
                  teams.stream()
                      .allMatch(team -> !managedFields(team).contains("f:imagePullSecrets")));
      await("no write follows")
          .during(Duration.ofMillis(1500))
          .until(() -> apiRequests().since(requests).writes("secrets", "namespaces") == 0);
      assertThat(versions()).isEqualTo(before);
      assertThat(apiRequests().since(requests).writes("serviceaccounts"))
          .isLessThanOrEqualTo(teams.size());
      assertThat(teams).allMatch(team -> pullSecrets(team).equals("pull"));
      assertEverythingRotates();
      assertThat(current.controller().log().problems()).noneMatch(line -> line.contains(" ERROR "));
    }
  }

  private void storeOneOfEverything() {
    teams = List.of(createNamespace("team-a"), createNamespace("team-b"));
    String home = createNamespace("home");
    putSecret(home, "source", Map.of("token", "one"));
    putSecret(home, "passing", Map.of("token", "one"));
    for (String name : List.of("replacing", "adopting", "blocked")) {
      putSecret(teams.get(1), name, Map.of("token", "theirs"));
    }
    kubectl(
            "-n",
            teams.get(1),
            "annotate",
            "secret",
            "adopting",
            "clustersecret.io/created-by=ClusterSecrets")
        .orThrow();
    KINDS.forEach(this::store);
    List.of("suspended", "blocked").forEach(name -> store(name, "stringData: {token: one}"));
    store("sourceless", "sources: [{secretRef: {namespace: ${test}-home, name: passing}}]");
    store("deleted", "stringData: {token: one}\ndeletionPolicy: Orphan");
    Stream.concat(KINDS.keySet().stream(), Stream.of("suspended", "sourceless", "deleted"))
        .forEach(this::awaitReady);

    patchClusterSecret("suspended", "{\"suspend\":true}");
    kubectl("delete", "clustersecret", "deleted").orThrow();
    kubectl("-n", home, "delete", "secret", "passing").orThrow();
    STALLED.forEach(this::awaitReason);
    await().until(() -> clusterSecret("blocked").at("/status/synced").asInt() == 1);
    for (String team : teams) {
      await()
          .until(
              () ->
                  client()
                      .namespaces()
                      .withName(team)
                      .get()
                      .hasFinalizer("clustersecret.io/copies"));
      await().until(() -> pullSecrets(team).equals("pull"));
    }
  }

  private void assertEverythingRotates() {
    putSecret(name("home"), "source", Map.of("token", "two"));
    putSecret(name("home"), "passing", Map.of("token", "two"));
    store("deleted", "stringData: {token: two}");
    kubectl("-n", teams.get(1), "delete", "secret", "blocked").orThrow();
    List<String> names = new ArrayList<>(List.of("deleted", "sourceless", "compatible", "chained"));
    for (String name : Stream.concat(KINDS.keySet().stream(), STALLED.keySet().stream()).toList()) {
      if (!names.contains(name)) {
        patchClusterSecret(name, "{\"stringData\":{\"token\":\"two\"},\"suspend\":null}");
        names.add(name);
      }
    }
    for (String name : names) {
      for (String team : teams) {
        await(name + " in " + team)
            .until(
                () -> values(team, name.equals("labelled") ? "renamed" : name),
                values -> values != null && values.get("token").equals("two"));
      }
      awaitReady(name);
    }
    kubectl("delete", "clustersecret", "pull").orThrow();
    teams.forEach(
        team -> await("the release's entry is removed").until(() -> pullSecrets(team).isEmpty()));
  }

  private void store(String name, String fields) {
    String start =
        "apiVersion: clustersecret.io/v1\nkind: ClusterSecret\nmetadata: {name: %s, labels: {team: platform}}\n";
    apply(
        start.formatted(name)
            + "matchNamespace: [${test}-team-]\n"
            + fields.replaceAll("(\\$\\{test}[-a-z]+)", "'$1'"));
  }

  private String pullSecrets(String namespace) {
    return kubectl(
            "-n",
            namespace,
            "get",
            "serviceaccount",
            "default",
            "-o=jsonpath={.imagePullSecrets[*].name}")
        .out();
  }

  /** Of the copies, the namespaces and the webhook's certificate. */
  private List<String> versions() {
    String format =
        "-o=jsonpath={range .items[*]}{.kind} {.metadata.namespace}/{.metadata.name} {.metadata.resourceVersion}{'\\n'}{end}";
    return kubectl("get", "secrets,namespaces", "--all-namespaces", format)
        .orThrow()
        .out()
        .lines()
        .toList();
  }

  private String managedFields(String namespace) {
    return kubectl(
            "-n",
            namespace,
            "get",
            "serviceaccount",
            "default",
            "--show-managed-fields",
            "-o=jsonpath={.metadata.managedFields}")
        .orThrow()
        .out();
  }
}
