package io.clustersecret.e2e.admission;

import static io.clustersecret.e2e.admission.Manifests.DRY_RUN;
import static io.clustersecret.e2e.admission.Manifests.clusterSecret;
import static io.clustersecret.e2e.admission.Manifests.problems;
import static io.clustersecret.e2e.admission.Manifests.sourceIn;
import static io.clustersecret.e2e.admission.Manifests.warnings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.TestCluster;
import io.clustersecret.e2e.harness.TlsPairs;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The brakes on mistakes, the preview of keys, and what a rollout asks of its author. */
class SafeguardsIT {
  private static final String HERE = "matchNamespace: [${test}-a$]";
  private static final String DATA = "stringData: {user: app}";

  @RegisterExtension final TestCluster cluster = TestCluster.shared();

  private String team;
  private String name;

  @BeforeEach
  void createNamespace() {
    team = cluster.createNamespace("a");
    name = cluster.name("db");
  }

  @Test
  void aTypoInTheSelectionOrASourceIsRefusedUntilTheLimitIsRaised() {
    String other = cluster.createNamespace("b");
    cluster.kubectl("label", "namespace", team, other, "env=${test}-prod").orThrow();
    String selector = "namespaceSelector: {matchLabels: {env: ${test}-prod}}";
    String limit = "safeguards: {revocationLimit: 50%}";
    cluster.apply(clusterSecret(selector, DATA, limit));
    cluster.awaitReady(name);
    String typo = selector.replace("prod", "production");

    assertThat(problems(cluster.tryApply(clusterSecret(typo, DATA, limit))))
        .containsExactly(
            "safeguards.revocationLimit: this edit would revoke 2 of 2 copies, and the limit is 50%. Check the selection for a typo; if that is meant, raise the limit to 2 in the same edit. The namespaces are "
                + team
                + ", "
                + other);
    assertThat(
            problems(
                cluster.tryApply(
                    clusterSecret(
                        selector, sourceIn(team, "tpyo"), "missingSourcePolicy: Delete", limit))))
        .singleElement()
        .asString()
        .contains("revoke 2 of 2 copies", "A source does not exist");
    cluster.apply(clusterSecret(HERE, DATA, limit), DRY_RUN);

    cluster.apply(clusterSecret(typo, DATA, "safeguards: {revocationLimit: 2}"));
    cluster.awaitNoSecret(team, name);
  }

  @Test
  void anEmptyCertificateAndAMismatchedKeyAreStoppedAndAGoodPairThenFlows() {
    Map<String, String> first = TlsPairs.issuedAt(Instant.now());
    Map<String, String> second = TlsPairs.issuedAt(Instant.now());
    cluster.putSecret(team, "tls", first);
    cluster.apply(
        clusterSecret(HERE, sourceIn(team, "tls"), "safeguards: {validCertificate: true}"));
    cluster.awaitReady(name);

    cluster.putSecret(team, "tls", Map.of("tls.crt", "", "tls.key", second.get("tls.key")));
    awaitRejection("tls.crt is empty; give a PEM certificate");
    cluster.putSecret(
        team, "tls", Map.of("tls.crt", first.get("tls.crt"), "tls.key", second.get("tls.key")));
    awaitRejection("tls.key does not belong to the first certificate in tls.crt");
    assertThat(cluster.values(team, name)).isEqualTo(first);

    cluster.putSecret(team, "tls", second);
    cluster.awaitValues(team, name, second);
  }

  @Test
  @Tag("long")
  void aCertificateFlowsByItselfOnceItIsValid() {
    // The authority dates its certificates back by an hour.
    Map<String, String> soon =
        TlsPairs.issuedAt(Instant.now().plus(Duration.ofHours(1)).plusSeconds(20));
    cluster.putSecret(team, "tls", soon);

    cluster.apply(
        clusterSecret(HERE, sourceIn(team, "tls"), "safeguards: {validCertificate: true}"));

    awaitRejection("is not valid until");
    cluster.awaitValues(team, name, soon);
  }

  @Test
  void inlineDataThatFailsIsRefusedOnlyWhenItOrItsSafeguardsChange() {
    String empty = "stringData: {password: ''}\nsafeguards: {requiredKeys: [password]}";
    assertThat(problems(cluster.tryApply(clusterSecret(HERE, empty))))
        .containsExactly("safeguards.requiredKeys: the key \"password\" is empty; give it a value");

    cluster.applyUnchecked(clusterSecret(HERE, empty));
    awaitRejection("is empty");

    cluster.apply(clusterSecret("matchNamespace: []", empty));
  }

  @Test
  void thePreviewNamesTheKeysThatTheCopiesGainAndLose() {
    cluster.putSecret(team, "tls", Map.of("ca.crt", "a", "tls.key", "b"));
    String narrow = sourceIn(team, "tls").replace("}}]", "}, keys: [ca.crt]}]");
    cluster.apply(clusterSecret(HERE, narrow, DATA));

    assertThat(warnings(cluster.apply(clusterSecret(HERE, sourceIn(team, "tls")), DRY_RUN)))
        .containsExactly(
            "the copies would gain 1 key: tls.key", "the copies would lose 1 key: user");
    cluster.createNamespace("b");
    await()
        .untilAsserted(
            () ->
                assertThat(
                        warnings(
                            cluster.apply(
                                clusterSecret("matchNamespace: [${test}-]", narrow, DATA),
                                DRY_RUN)))
                    .contains("the copies would hold 2 keys: ca.crt, user"));
    assertThat(warnings(cluster.apply(clusterSecret(HERE, DATA), DRY_RUN)))
        .containsExactly("the copies would lose 1 key: ca.crt");
    assertThat(
            warnings(
                cluster.apply(clusterSecret(HERE, DATA), DRY_RUN, new Users(cluster).author())))
        .as("for an author who may not read the source")
        .isEmpty();
  }

  @Test
  void restartingAllAndAnyEditOfAStagedClusterSecretNeedTheirPermissions() {
    Users users = new Users(cluster);
    String author = users.author();
    String stages = "rollout: {stages: [{name: first, matchNamespace: [none]}]}";

    assertThat(
            problems(
                cluster.tryApply(clusterSecret(HERE, DATA, "rollout: {restart: All}"), author)))
        .hasSize(4)
        .allMatch(problem -> problem.contains("which All needs"));
    cluster.apply(clusterSecret(HERE, DATA, "rollout: {restart: OptIn}"), author);
    cluster.apply(clusterSecret(HERE, DATA, stages));
    cluster.awaitReady(name);
    String needed = "may not get Secrets in all namespaces";
    assertThat(cluster.tryApply(clusterSecret(HERE, DATA), author).err()).contains(needed);
    assertThat(
            cluster.kubectl("annotate", "csec", name, "clustersecret.io/approve=1", author).err())
        .contains(needed);

    users.grant(
        "User",
        "${test}-author",
        "",
        "{apiGroups: ['', apps], resources: [secrets, deployments, statefulsets, daemonsets], verbs: [get, patch]}, {apiGroups: [''], resources: [pods/eviction], verbs: [create]}");
    await()
        .until(
            () ->
                cluster
                    .tryApply(clusterSecret(HERE, DATA, "rollout: {restart: All}"), author)
                    .succeeded());
  }

  private void awaitRejection(String message) {
    await()
        .untilAsserted(
            () ->
                assertThat(
                        cluster
                            .awaitReason(name, "DataRejected")
                            .at("/conditions/0/message")
                            .asText())
                    .contains(message));
  }
}
