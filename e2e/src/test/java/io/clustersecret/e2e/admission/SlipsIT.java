package io.clustersecret.e2e.admission;

import static io.clustersecret.e2e.admission.Manifests.DRY_RUN;
import static io.clustersecret.e2e.admission.Manifests.clusterSecret;
import static io.clustersecret.e2e.admission.Manifests.problems;
import static io.clustersecret.e2e.admission.Manifests.sourceIn;
import static io.clustersecret.e2e.admission.Manifests.warnings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.clustersecret.e2e.harness.TestCluster;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** With no {@code safeguards}, an edit does not revoke or share by accident. */
class SlipsIT {
  private static final String TEAMS = "matchNamespace: [${test}-team-]";
  private static final String DATA = "stringData: {user: app, password: hunter2}";

  @RegisterExtension final TestCluster cluster = TestCluster.shared();

  private List<String> teams;
  private String name;

  @BeforeEach
  void deliver() {
    teams = IntStream.range(0, 5).mapToObj(i -> cluster.createNamespace("team-" + i)).toList();
    name = cluster.name("db");
    cluster.apply(clusterSecret(TEAMS, DATA));
    cluster.awaitReady(name);
  }

  @Test
  void anEditThatRevokesAllOrMostCopiesIsRefusedUntilALimitAllowsIt() {
    String typo = TEAMS.replace("team", "taem");

    assertThat(refusal(typo, DATA))
        .startsWith(
            "safeguards.revocationLimit: this edit would revoke 5 of 5 copies, and leave none. Check the selection for a typo; if that is meant, set the limit to 5 in the same edit");
    assertThat(refusal("matchNamespace: ['${test}-team-[01]']", DATA))
        .contains("3 of 5 copies, which is more than half");
    assertThat(refusal(TEAMS, sourceIn(teams.get(0), "tpyo"), "missingSourcePolicy: Delete"))
        .contains("A source does not exist");
    assertThat(refusal(TEAMS, sourceIn("certs", "a, cluster: hub"), "missingSourcePolicy: Delete"))
        .contains("could revoke 5 of 5", "cannot read this one");

    cluster.apply(clusterSecret("matchNamespace: ['${test}-team-[012]']", DATA), DRY_RUN);
    cluster.apply(clusterSecret("matchNamespace: []", DATA), DRY_RUN);
    cluster.apply(clusterSecret(typo, DATA, "safeguards: {revocationLimit: 5}"));
    cluster.awaitNoSecret(teams.get(0), name);
  }

  @Test
  void aCopyMovesToANamespaceThatWasMadeAMomentAgo() {
    cluster.apply(
        clusterSecret(
            "matchNamespace: [${test}-team-0]", DATA, "safeguards: {revocationLimit: 4}"));
    String fresh = cluster.createNamespace("fresh");

    cluster.patchClusterSecret(
        name, "{\"matchNamespace\":[\"${test}-fresh\"],\"safeguards\":null}");

    cluster.awaitNoSecret(teams.get(0), name);
    cluster.awaitValues(fresh, name, Map.of("user", "app", "password", "hunter2"));
  }

  @Test
  void anEditThatSharesWithEveryNamespaceMustSaySo() {
    assertThat(refusal("matchNamespace:", DATA))
        .startsWith("matchNamespace: this edit removes it")
        .endsWith("write matchNamespace: [\".*\"]");
    assertThat(refusal("matchNamespace: [${test}-team-, '']", DATA))
        .contains("is an empty pattern");

    cluster.apply(clusterSecret("matchNamespace: ['.*']", DATA), DRY_RUN);
    cluster.apply(clusterSecret("matchNamespace:", DATA).replace("-db", "-new"), DRY_RUN);
  }

  @Test
  void twoExclusionsInOneItemAreRefused() {
    assertThat(refusal(TEAMS, "avoidNamespaces: ['${test}-team-0, ${test}-team-1']", DATA))
        .contains("does not exclude a namespace named " + teams.get(0));
  }

  @Test
  void aKeyThatLosesItsValueInAClientSideApplyIsRefusedAndOneThatIsRemovedIsNot() {
    assertThat(refusal(TEAMS, "stringData:\n  user: app\n  password:"))
        .startsWith("stringData[password]: has no value");

    cluster.apply(clusterSecret(TEAMS, "stringData: {user: app}"));
  }

  @Test
  void aTemplateThatNamesASourcesKeyInAShellsWayIsRefused() {
    cluster.putSecret(teams.get(0), "source", Map.of("pin", "1"));

    assertThat(
            refusal(
                TEAMS,
                sourceIn(teams.get(0), "source"),
                "computed: {url: {template: 'pg://u:${pin}@db'}}"))
        .contains("write $(pin)");
  }

  @Test
  void thePreviewSaysThatANewSourceWouldBeHeldBack() {
    cluster.putSecret(teams.get(0), "source", Map.of("user", "app", "password", ""));

    assertThat(
            warnings(
                cluster.apply(clusterSecret(TEAMS, sourceIn(teams.get(0), "source")), DRY_RUN)))
        .singleElement()
        .asString()
        .contains("no copy is written", "\"password\"", "is empty");
  }

  @Test
  void aStoredSlipKeepsWorkingAndHoldsUpNoOtherEdit() {
    String slips =
        TEAMS + "\navoidNamespaces: ['${test}-team-0, b']\ncomputed: {url: {template: '${user}'}}";
    cluster.applyUnchecked(clusterSecret(slips, DATA));

    cluster.apply(clusterSecret(slips, DATA.replace("app", "other")));

    assertThat(cluster.awaitReady(name).path("synced").asInt()).isEqualTo(5);
  }

  @Test
  void aDeletionWaitsForOrphanToReachTheCopies() {
    cluster.controller().signal("STOP");
    cluster.patchClusterSecret(name, "{\"deletionPolicy\":\"Orphan\"}");

    assertThat(problems(cluster.kubectl("delete", "clustersecret", name)))
        .singleElement()
        .asString()
        .contains("has not confirmed", "--cascade=orphan");
    assertThat(cluster.kubectl("delete", "--raw", "/apis/clustersecret.io/v1/clustersecrets").err())
        .contains("has not confirmed");
    cluster.kubectl("delete", "clustersecret", name, "--cascade=orphan", DRY_RUN).orThrow();

    cluster.controller().signal("CONT");
    await().until(() -> cluster.kubectl("delete", "clustersecret", name).succeeded());
    assertThat(teams)
        .allSatisfy(
            team ->
                assertThat(cluster.secret(team, name).getMetadata().getOwnerReferences())
                    .isEmpty());
  }

  private String refusal(String... fields) {
    List<String> problems = problems(cluster.tryApply(clusterSecret(fields)));
    assertThat(problems).singleElement().asString().doesNotContain("hunter2");
    return problems.get(0);
  }
}
