package io.clustersecret.e2e.admission;

import static io.clustersecret.e2e.admission.Manifests.DRY_RUN;
import static io.clustersecret.e2e.admission.Manifests.clusterSecret;
import static io.clustersecret.e2e.admission.Manifests.problems;
import static io.clustersecret.e2e.admission.Manifests.sourceIn;
import static io.clustersecret.e2e.admission.Manifests.warnings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.TestCluster;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBuilder;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A ClusterSecret gives its author nothing that they could not have without it. */
class AuthorizationIT {
  private static final String HERE = "matchNamespace: [${test}-a$]";
  private static final String DATA = "stringData: {user: app}";
  private static final String MAY_NOT = "forbidden: the user \"${test}-author\" may not ";

  @RegisterExtension final TestCluster cluster = TestCluster.shared();
  private final Users users = new Users(cluster);
  private String team;
  private String vault;

  @BeforeEach
  void createSource() {
    team = cluster.createNamespace("a");
    vault = cluster.createNamespace("vault");
    cluster.putSecret(vault, "db", Map.of("password", "hunter2"));
  }

  @Test
  void anAuthorWhoMayNotReadASourceGetsTheSameRefusalWhetherOrNotItExists() {
    String author = users.author();

    for (String name : List.of("db", "absent")) {
      String reference = "{namespace: ${test}-vault, name: " + name + "}";
      assertThat(
              problems(
                  cluster.tryApply(
                      clusterSecret(HERE, "data: {valueFrom: {secretKeyRef: " + reference + "}}"),
                      author)))
          .containsExactly(mayNotGet("data.valueFrom.secretKeyRef", name));
      assertThat(
              problems(
                  cluster.tryApply(
                      clusterSecret(
                          HERE,
                          "sources: [{secretRef: " + reference + ", keys: [pin], optional: true}]"),
                      author,
                      DRY_RUN)))
          .containsExactly(mayNotGet("sources[0]", name));
    }
  }

  @Test
  void norCanTheyWidenLabelAnnotateOrRenameAClusterSecretThatHasIt() {
    String author = users.author();
    cluster.apply(clusterSecret(HERE, sourceIn(vault, "db")));

    for (String patch :
        List.of(
            "{\"matchNamespace\":null}",
            "{\"metadata\":{\"labels\":{\"sync\":\"everywhere\"}}}",
            "{\"metadata\":{\"annotations\":{\"example.com/replicate-to\":\"mine\"}}}",
            "{\"target\":{\"name\":\"mine\"}}")) {
      assertThat(
              problems(
                  cluster.kubectl(
                      "patch", "csec", "${test}-db", "--type=merge", "-p", patch, author)))
          .containsExactly(mayNotGet("sources[0]", "db"));
    }
    String widened = clusterSecret(sourceIn(vault, "db"), "stringData: {password: hunter2}");
    assertThat(problems(cluster.tryApply(widened, author)))
        .containsExactly(mayNotGet("sources[0]", "db"));
    cluster
        .kubectl("annotate", "csec", "${test}-db", "meta.helm.sh/release-name=app", author)
        .orThrow();
  }

  @Test
  void aGroupsRightToOneSecretCountsForThatSecretAlone() {
    String author = users.author();
    String group = "--as-group=${test}-readers";
    users.grant(
        "Group",
        "${test}-readers",
        vault,
        "{apiGroups: [''], resources: [secrets], resourceNames: [db], verbs: [get]}");
    String both =
        "sources: [{secretRef: {namespace: ${test}-vault, name: db}}, {secretRef: {namespace: ${test}-vault, name: other}}]";

    await()
        .untilAsserted(
            () ->
                assertThat(problems(cluster.tryApply(clusterSecret(HERE, both), author, group)))
                    .containsExactly(mayNotGet("sources[1]", "other")));
    cluster.apply(clusterSecret(HERE, sourceIn(vault, "db")), author, group);

    cluster.awaitValues(team, cluster.name("db"), Map.of("password", "hunter2"));
  }

  @Test
  void replaceAndServiceAccountsNeedRightsInAllNamespaces() {
    String author = users.author();
    String manifest =
        clusterSecret(
            HERE,
            "type: kubernetes.io/dockerconfigjson",
            "stringData: {.dockerconfigjson: '{}'}",
            "conflictPolicy: Replace",
            "serviceAccounts: [default]");
    String rules =
        "{apiGroups: [''], resources: [secrets], verbs: [update]}, {apiGroups: [''], resources: [serviceaccounts], verbs: [patch]}";
    users.grant("User", "${test}-author", team, rules);

    assertThat(problems(cluster.tryApply(manifest, author)))
        .containsExactly(
            cluster.expand(
                "conflictPolicy: "
                    + MAY_NOT
                    + "update Secrets in all namespaces, which Replace needs; write Skip"),
            cluster.expand(
                "serviceAccounts: "
                    + MAY_NOT
                    + "patch ServiceAccounts in all namespaces, which this field needs; remove it"));

    assertThat(
            problems(cluster.tryApply(clusterSecret(HERE, DATA, "conflictPolicy: Adopt"), author)))
        .containsExactly(
            cluster.expand(
                "conflictPolicy: "
                    + MAY_NOT
                    + "update Secrets in all namespaces, which Adopt needs; write Skip"));

    users.grant("User", "${test}-author", "", rules);
    await().until(() -> cluster.tryApply(manifest, author, DRY_RUN).succeeded());
  }

  @Test
  void aForeignSecretIsNamedOnlyToAnAuthorWhoMayReadIt() {
    String author = users.author();
    cluster.putSecret(team, "db", Map.of("user", "other"));
    String manifest = clusterSecret("matchNamespace: [${test}-]", DATA, "target: {name: db}");
    await()
        .untilAsserted(
            () ->
                assertThat(cluster.apply(manifest, DRY_RUN).err())
                    .contains("in the way in 2 namespaces"));

    assertThat(cluster.apply(manifest, DRY_RUN, author).err()).doesNotContain("in the way");

    users.grant(
        "User", "${test}-author", team, "{apiGroups: [''], resources: [secrets], verbs: [get]}");
    await()
        .untilAsserted(
            () ->
                assertThat(cluster.apply(manifest, DRY_RUN, author).err())
                    .contains("in the way in 1 namespace (" + team + ")"));
  }

  @Test
  void whenPermissionsCannotBeCheckedTheRequestIsRefused() {
    withoutTheWebhooksRightTo(
        "subjectaccessreviews",
        manifest ->
            assertThat(problems(cluster.tryApply(manifest, DRY_RUN)))
                .containsExactly(
                    "metadata: your permissions could not be checked; try again, and if it goes on, see the webhook's log"));
    assertThat(cluster.webhookLog().problems()).anyMatch(line -> line.contains("403"));
  }

  @Test
  void aLookUpThatFailsCostsOnlyItsWarnings() {
    withoutTheWebhooksRightTo(
        "secrets",
        manifest ->
            assertThat(warnings(cluster.apply(manifest, DRY_RUN)))
                .endsWith(
                    "not every check for warnings could be finished, so some may be missing"));
  }

  private void withoutTheWebhooksRightTo(String resource, Consumer<String> check) {
    String manifest = clusterSecret(HERE, sourceIn(vault, "db"));
    var role = cluster.client().rbac().clusterRoles().withName("clustersecret-webhook");
    var rules = role.require().getRules();
    var fewer = rules.stream().filter(rule -> !rule.getResources().contains(resource)).toList();
    role.edit(now -> new ClusterRoleBuilder(now).withRules(fewer).build());
    try {
      await().untilAsserted(() -> check.accept(manifest));
    } finally {
      role.edit(now -> new ClusterRoleBuilder(now).withRules(rules).build());
      await()
          .until(
              () ->
                  cluster
                      .tryApply(manifest, DRY_RUN)
                      .err()
                      .matches("[^\n]*would gain[^\n]*\n[^\n]*would hold[^\n]*\n"));
    }
  }

  private String mayNotGet(String field, String name) {
    return cluster.expand(
        field
            + ": "
            + MAY_NOT
            + "get the Secret ${test}-vault/"
            + name
            + ", and so may not share it; ask for that permission");
  }
}
