package io.clustersecret.e2e.admission;

import static io.clustersecret.e2e.admission.Manifests.DRY_RUN;
import static io.clustersecret.e2e.admission.Manifests.clusterSecret;
import static io.clustersecret.e2e.admission.Manifests.problems;
import static io.clustersecret.e2e.admission.Manifests.sourceIn;
import static io.clustersecret.e2e.admission.Manifests.warnings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.sandbox.Command;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What admission says of ConfigMaps and computed values. */
class ConfigMapAdmissionIT {
  private static final String HERE = "matchNamespace: [${test}-a$]";
  private static final String AS_CONFIG_MAP = "target: {kind: ConfigMap}";

  @RegisterExtension final TestCluster cluster = TestCluster.shared();

  private String team;

  @BeforeEach
  void createNamespace() {
    team = cluster.createNamespace("a");
  }

  @Test
  void rightsOnSecretsGiveNoneOnConfigMaps() {
    Users users = new Users(cluster);
    String author = users.author();
    String manifest =
        clusterSecret(
            HERE,
            AS_CONFIG_MAP,
            "conflictPolicy: Replace",
            "sources: [{configMapRef: {namespace: default, name: settings}}]");
    users.grant(
        "User", "${test}-author", "", "{apiGroups: [''], resources: [secrets], verbs: ['*']}");

    assertThat(problems(cluster.tryApply(manifest, author)))
        .satisfiesExactly(
            problem ->
                assertThat(problem)
                    .startsWith("sources[0]: ")
                    .contains("may not get the ConfigMap default/settings"),
            problem ->
                assertThat(problem)
                    .startsWith("target.kind: ")
                    .contains("may not create ConfigMaps in all namespaces"),
            problem ->
                assertThat(problem)
                    .startsWith("conflictPolicy: ")
                    .contains("may not update ConfigMaps in all namespaces"));

    users.grant(
        "User",
        "${test}-author",
        "",
        "{apiGroups: [''], resources: [configmaps], verbs: [get, create, update]}");
    await().until(() -> cluster.tryApply(manifest, author, DRY_RUN).succeeded());
  }

  @Test
  void whatCanBeJudgedWithoutTheSourcesIsRefused() {
    assertThat(
            problems(
                cluster.tryApply(clusterSecret(HERE, AS_CONFIG_MAP, sourceIn(team, "absent")))))
        .singleElement()
        .asString()
        .startsWith("target.keys: is missing, so all of the Secret");
    assertThat(
            problems(
                cluster.tryApply(
                    clusterSecret(
                        HERE,
                        AS_CONFIG_MAP,
                        "stringData: {k: '-----BEGIN RSA PRIVATE KEY-----hunter2'}"))))
        .singleElement()
        .asString()
        .contains("the key \"k\" holds a private key")
        .doesNotContain("hunter2");
  }

  @Test
  void otherToolsSyntaxIsWarnedOfOnlyWhereItNamesAKey() {
    cluster.putSecret(team, "login", Map.of("user", "app", "password", "hunter2"));
    String computed =
        "computed: {a: {template: '$(user) {{ .password }} ${user} ${HOME} {{ .Release.Name }}'}, b: {template: ''}}";

    assertThat(
            warnings(
                cluster.apply(
                    clusterSecret(HERE, sourceIn(team, "login"), computed, "target: {keys: [a]}"))))
        .containsExactly(
            "computed[b]: no copy will hold it; add it to target.keys",
            "computed[a].template: {{ }} is plain text here; to put in the value of the key password, write $(password)",
            "computed[a].template: ${ } is plain text here; to put in the value of the key user, write $(user)");
  }

  /** The first release took it as a Secret's type, so it cannot be refused. */
  @Test
  void typeConfigMapIsWarnedOf() {
    assertThat(
            warnings(cluster.apply(clusterSecret(HERE, "type: ConfigMap", "stringData: {a: b}"))))
        .singleElement()
        .asString()
        .endsWith("write target.kind: ConfigMap");
  }

  @Test
  void theGuardWarnsOfAnEditAndKeepsNewBytesOutOfATerminatingNamespace() {
    cluster.apply(clusterSecret(HERE, AS_CONFIG_MAP, "stringData: {a: b}"));
    cluster.awaitReady(cluster.name("db"));
    Function<String, Command.Result> patch =
        json ->
            cluster.kubectl(
                "-n", team, "patch", "configmap", "${test}-db", "--type=merge", "-p", json);

    await()
        .untilAsserted(
            () ->
                assertThat(patch.apply("{\"data\":{\"a\":\"c\"}}").err())
                    .contains("this ConfigMap is a copy", "will be undone"));

    patch.apply("{\"metadata\":{\"finalizers\":[\"example.com/hold\"]}}").orThrow();
    cluster.kubectl("delete", "namespace", team, "--wait=false").orThrow();
    AtomicInteger round = new AtomicInteger();
    await()
        .untilAsserted(
            () ->
                assertThat(
                        patch
                            .apply(
                                "{\"binaryData\":{\"k%d\":\"/w==\"}}"
                                    .formatted(round.incrementAndGet()))
                            .err())
                    .contains("is terminating"));
    patch.apply("{\"metadata\":{\"finalizers\":null}}").orThrow();
  }
}
