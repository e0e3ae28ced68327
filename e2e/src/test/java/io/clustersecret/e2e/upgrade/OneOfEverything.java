package io.clustersecret.e2e.upgrade;

import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.ClusterAccess;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One ClusterSecret of each kind that every release can store. */
public final class OneOfEverything {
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

  public static final int COUNT = KINDS.size() + STALLED.size();

  private final ClusterAccess cluster;
  private final List<String> teams;

  /** Stores them, and waits until the controller has done all that they ask. */
  public OneOfEverything(ClusterAccess cluster) {
    this.cluster = cluster;
    teams = List.of(cluster.createNamespace("team-a"), cluster.createNamespace("team-b"));
    String home = cluster.createNamespace("home");
    cluster.putSecret(home, "source", Map.of("token", "one"));
    cluster.putSecret(home, "passing", Map.of("token", "one"));
    for (String name : List.of("replacing", "adopting", "blocked")) {
      cluster.putSecret(teams.get(1), name, Map.of("token", "theirs"));
    }
    cluster
        .kubectl(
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
        .forEach(cluster::awaitReady);

    cluster.patchClusterSecret("suspended", "{\"suspend\":true}");
    cluster.kubectl("delete", "clustersecret", "deleted").orThrow();
    cluster.kubectl("-n", home, "delete", "secret", "passing").orThrow();
    STALLED.forEach(cluster::awaitReason);
    await().until(() -> cluster.clusterSecret("blocked").at("/status/synced").asInt() == 1);
    for (String team : teams) {
      await()
          .until(
              () ->
                  cluster
                      .client()
                      .namespaces()
                      .withName(team)
                      .get()
                      .hasFinalizer("clustersecret.io/copies"));
      await().until(() -> pullSecrets(team).equals("pull"));
    }
  }

  /** The two namespaces that get the copies. */
  public List<String> teams() {
    return teams;
  }

  public void assertEverythingRotates() {
    cluster.putSecret(cluster.name("home"), "source", Map.of("token", "two"));
    cluster.putSecret(cluster.name("home"), "passing", Map.of("token", "two"));
    store("deleted", "stringData: {token: two}");
    cluster.kubectl("-n", teams.get(1), "delete", "secret", "blocked").orThrow();
    List<String> names = new ArrayList<>(List.of("deleted", "sourceless", "compatible", "chained"));
    for (String name : Stream.concat(KINDS.keySet().stream(), STALLED.keySet().stream()).toList()) {
      if (!names.contains(name)) {
        cluster.patchClusterSecret(name, "{\"stringData\":{\"token\":\"two\"},\"suspend\":null}");
        names.add(name);
      }
    }
    for (String name : names) {
      for (String team : teams) {
        await(name + " in " + team)
            .until(
                () -> cluster.values(team, name.equals("labelled") ? "renamed" : name),
                values -> values != null && values.get("token").equals("two"));
      }
      cluster.awaitReady(name);
    }
    cluster.kubectl("delete", "clustersecret", "pull").orThrow();
    teams.forEach(
        team -> await("the release's entry is removed").until(() -> pullSecrets(team).isEmpty()));
  }

  /** Applies a ClusterSecret for the teams, with these further fields. */
  public void store(String name, String fields) {
    String start =
        "apiVersion: clustersecret.io/v1\nkind: ClusterSecret\nmetadata: {name: %s, labels: {team: platform}}\n";
    cluster.apply(
        start.formatted(name)
            + "matchNamespace: [${test}-team-]\n"
            + fields.replaceAll("(\\$\\{test}[-a-z]+)", "'$1'"));
  }

  String pullSecrets(String namespace) {
    return cluster
        .kubectl(
            "-n",
            namespace,
            "get",
            "serviceaccount",
            "default",
            "-o=jsonpath={.imagePullSecrets[*].name}")
        .out();
  }
}
