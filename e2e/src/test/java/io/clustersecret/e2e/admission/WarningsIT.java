package io.clustersecret.e2e.admission;

import static io.clustersecret.e2e.admission.Manifests.DRY_RUN;
import static io.clustersecret.e2e.admission.Manifests.clusterSecret;
import static io.clustersecret.e2e.admission.Manifests.sourceIn;
import static io.clustersecret.e2e.admission.Manifests.warnings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.TestCluster;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What is legal and probably a mistake, and the preview. */
class WarningsIT {
  private static final String HERE = "matchNamespace: [${test}-]";
  private static final String DATA = "stringData: {user: app}";
  private static final String GAIN = "1 namespace would gain a copy: ${test}-a";

  @RegisterExtension final TestCluster cluster = TestCluster.shared();
  private String team;

  @BeforeEach
  void createNamespace() {
    team = cluster.createNamespace("a");
  }

  @Test
  void aSoundManifestGetsThePreviewInADryRunAndOtherwiseNothing() {
    assertDryRun(clusterSecret(HERE, DATA), GAIN);
    assertThat(warnings(cluster.apply(clusterSecret(HERE, DATA)))).isEmpty();
  }

  @Test
  void aSelectionThatIsProbablyNotMeantIsPointedOut() {
    cluster.createNamespace("a-test");

    assertDryRun(
        clusterSecret("matchNamespace: [${test}-nowhere]", DATA),
        "no namespace is selected now; one that matches later will get a copy");
    assertDryRun(
        clusterSecret("matchNamespace: [kube-system]", DATA),
        "1 namespace would gain a copy: kube-system",
        "system namespaces are selected (kube-system); unless they need a copy, add them to avoidNamespaces");
    assertDryRun(
        clusterSecret("matchNamespace: [${test}-a]", DATA),
        "2 namespaces would gain a copy: ${test}-a, ${test}-a-test",
        "matchNamespace[0]: \"${test}-a\" also selects longer names (${test}-a-test); for whole names only, write \"${test}-a$\"");
    assertDryRun(
        clusterSecret(HERE, "avoidNamespaces: ['other-*-test', 'dev, prod']", DATA),
        "avoidNamespaces[0]: \"other-*-test\" is read as a regular expression, where \"*\" repeats the character before it; for any text, write \"other-.*-test$\"",
        "avoidNamespaces[1]: \"dev, prod\" has a capital, \"_\", a comma or a space, which no namespace's name has; give each name as an item of its own, in lower case",
        "2 namespaces would gain a copy: ${test}-a, ${test}-a-test");
  }

  @Test
  void aMisspeltTypeAndEmptyDataArePointedOut() {
    assertDryRun(
        clusterSecret(HERE, "type: dockerconfigjson", "data: {}"),
        "type: \"dockerconfigjson\" is not one of Kubernetes' own; did you mean \"kubernetes.io/dockerconfigjson\"?",
        "data: there are no keys, so the copies will be empty",
        GAIN);
  }

  @Test
  void aMissingSourceOrKeyIsPointedOutWithWhatComesOfIt() {
    cluster.putSecret(team, "db", Map.of("user", "app"));
    String reference = "{namespace: ${test}-a, name: db";

    assertDryRun(
        clusterSecret(HERE, sourceIn(team, "gone")),
        GAIN,
        "sources[0]: the Secret ${test}-a/gone does not exist; until that changes, no copy is written");
    assertDryRun(
        clusterSecret(HERE, sourceIn(team, "gone"), "missingSourcePolicy: Delete"),
        GAIN,
        "sources[0]: the Secret ${test}-a/gone does not exist; until that changes, no copy is written, and missingSourcePolicy: Delete revokes those that exist");
    assertDryRun(
        clusterSecret(
            HERE, "data: {valueFrom: {secretKeyRef: " + reference + ", keys: [user, pin]}}}"),
        GAIN,
        "data.valueFrom.secretKeyRef: the Secret ${test}-a/db has no key pin; the copies will go without it",
        "the copies would hold 1 key: user");
    assertDryRun(
        clusterSecret(HERE, "sources: [{secretRef: " + reference + "}, keys: [pin]}]"),
        GAIN,
        "sources[0]: the Secret ${test}-a/db has no key pin; until that changes, no copy is written");
    assertDryRun(
        clusterSecret(
            HERE, DATA, "sources: [{secretRef: " + reference + "}, keys: [pin], optional: true}]"),
        GAIN,
        "the copies would hold 1 key: user");
    assertDryRun(
        clusterSecret(HERE, sourceIn(team, "db"), "type: kubernetes.io/ssh-auth"),
        GAIN,
        "with the sources as they are now, no copy is written: data[ssh-privatekey]: is missing; type kubernetes.io/ssh-auth needs this key");
  }

  @Test
  void aSourceOfAnotherTypeIsPointedOut() {
    cluster
        .kubectl(
            "-n",
            team,
            "create",
            "secret",
            "generic",
            "login",
            "--type=kubernetes.io/basic-auth",
            "--from-literal=username=app")
        .orThrow();

    assertDryRun(
        clusterSecret(HERE, sourceIn(team, "login")),
        GAIN,
        "type: the source ${test}-a/login is of type kubernetes.io/basic-auth, but the copies will be Opaque; to keep it, set type: kubernetes.io/basic-auth",
        "the copies would hold 1 key: username");
    assertDryRun(
        clusterSecret(HERE, sourceIn(team, "login"), "type: kubernetes.io/basic-auth"),
        GAIN,
        "the copies would hold 1 key: username");
  }

  @Test
  void aForeignSecretInTheWayIsPointedOutWithWhatBecomesOfIt() {
    cluster.putSecret(team, "theirs", Map.of("user", "other"));
    String target = "target: {name: theirs}";
    String found = "a foreign Secret named theirs is in the way in 1 namespace (${test}-a); ";

    assertDryRun(
        clusterSecret(HERE, DATA, target),
        GAIN,
        found + "it stays, and there will be no copy there");
    assertDryRun(
        clusterSecret(HERE, DATA, target, "conflictPolicy: Replace"),
        GAIN,
        found + "it will be overwritten, unless it is another ClusterSecret's source");
  }

  @Test
  void thePreviewTellsWhatWouldBeAdoptedFromWhatWouldStay() {
    cluster.putSecret(team, "theirs", Map.of("user", "app"));
    cluster.putSecret(cluster.createNamespace("b"), "theirs", Map.of("user", "other"));

    assertDryRun(
        clusterSecret(HERE, DATA, "target: {name: theirs}", "conflictPolicy: Adopt"),
        "2 namespaces would gain a copy: ${test}-a, ${test}-b",
        "a foreign Secret named theirs is in the way in 1 namespace (${test}-a); it holds the wanted data and will be adopted, unless it is another ClusterSecret's source",
        "a foreign Secret named theirs is in the way in 1 namespace (${test}-b); it differs from the wanted copy, so it stays, and there will be no copy there");
  }

  @Test
  void theSameIsToldOfMoreNamespacesThanAreListedSinglyAndNothingOfOthers() {
    cluster.putSecret(team, "theirs", Map.of("user", "app"));
    IntStream.rangeClosed(1, 9)
        .mapToObj(i -> cluster.createNamespace("b" + i))
        .forEach(namespace -> cluster.putSecret(namespace, "theirs", Map.of("user", "app")));
    String manifest =
        clusterSecret(
            "matchNamespace: ['${test}-b.*']",
            DATA,
            "target: {name: theirs}",
            "conflictPolicy: Adopt");

    await()
        .untilAsserted(
            () ->
                assertThat(warnings(cluster.apply(manifest, DRY_RUN)))
                    .filteredOn(warning -> warning.contains("in the way"))
                    .singleElement()
                    .asString()
                    .contains("in 9 namespaces", "will be adopted, unless"));
  }

  @Test
  void thePreviewCountsWhoGainsAndLosesAndARealUpdateTellsOfTheLoss() {
    IntStream.rangeClosed(1, 7).forEach(i -> cluster.createNamespace("b" + i));
    cluster.apply(clusterSecret("matchNamespace: [${test}-a$]", DATA));
    cluster.awaitValues(team, cluster.name("db"), Map.of("user", "app"));
    String moved = clusterSecret("matchNamespace: [${test}-b.]", DATA);

    assertDryRun(
        moved,
        "7 namespaces would gain a copy: ${test}-b1, ${test}-b2, ${test}-b3, ${test}-b4, ${test}-b5 and 2 more",
        "1 namespace would lose its copy: ${test}-a");
    assertThat(cluster.clusterSecret(cluster.name("db")).at("/metadata/generation").asInt())
        .isEqualTo(1);

    assertThat(warnings(cluster.apply(moved)))
        .containsExactly("1 namespace will lose its copy: " + team);
    cluster.awaitNoSecret(team, cluster.name("db"));
  }

  @Test
  void thereIsNoPreviewAgainstAStoredPatternThatIsTooCostlyToTry() {
    cluster.createNamespace("a".repeat(55));
    cluster.applyUnchecked(clusterSecret("matchNamespace: ['${test}-(a+)+(a+)+b']", DATA));

    assertDryRun(
        clusterSecret(HERE, DATA),
        "safeguards.revocationLimit: not checked, since what the stored manifest selects cannot be told");
  }

  @Test
  void anotherClusterSecretsCopyIsNotCalledForeignNorPromisedToReplace() {
    cluster.apply(clusterSecret(HERE, DATA));
    cluster.awaitReady(cluster.name("db"));

    assertDryRun(
        clusterSecret(HERE, DATA, "target: {name: ${test}-db}", "conflictPolicy: Replace")
            .replaceFirst("\\$\\{test}-db", "\\${test}-rival"),
        GAIN,
        "another ClusterSecret's copy named ${test}-db is in the way in 1 namespace (${test}-a); it stays while that ClusterSecret exists");
  }

  @Test
  void thePreviewKnowsOfSelectorsOptOutsSuspensionAndANewName() {
    String leaver = cluster.createNamespace("b");
    cluster.createNamespace("c");
    cluster.kubectl("label", "namespace", team, leaver, "env=${test}").orThrow();
    cluster
        .kubectl("annotate", "namespace", leaver, "clustersecret.io/exclude=${test}-db")
        .orThrow();
    String selector = "namespaceSelector: {matchLabels: {env: ${test}}}";

    assertDryRun(clusterSecret(selector, DATA, "suspend: true"), "once resumed, " + GAIN);
    cluster.apply(clusterSecret(selector, DATA));
    assertDryRun(
        clusterSecret(selector, DATA, "target: {name: renamed}"),
        "target.name: the copies named ${test}-db would be deleted once those named renamed exist");
  }

  /**
   * Waits, because the webhook's cache of namespaces, and the server's of Secrets, lag a little.
   */
  private void assertDryRun(String manifest, String... expected) {
    List<String> lines = Stream.of(expected).map(cluster::expand).toList();
    await()
        .untilAsserted(
            () -> assertThat(warnings(cluster.apply(manifest, DRY_RUN))).isEqualTo(lines));
  }
}
