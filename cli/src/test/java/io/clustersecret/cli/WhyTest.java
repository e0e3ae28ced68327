package io.clustersecret.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.model.SkipReason;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The whole answer, for each reason that there is. */
class WhyTest {
  private static final String DATA = "stringData: {token: " + Rig.CANARY + "}\n";
  private static final String SOURCE = "sources: [{secretRef: {namespace: home, name: src}}]\n";
  private static final String DELETING = "metadata: {deletionTimestamp: '2026-01-03T00:00:00Z'}\n";
  private static final String STAGES =
      "rollout: {stages: [{name: staging, matchNamespace: [staging]}]}\n";
  private static final String NO = "The namespace team has no copy of db.\n";
  private static final String HAS = "The namespace team has a copy of db.\n";

  private final Rig rig = new Rig();

  @BeforeEach
  void createTheNamespace() {
    rig.namespace("team", "metadata: {labels: {env: production}}");
  }

  /** The switch has no default, so a new reason does not compile without its answer. */
  @ParameterizedTest
  @EnumSource(SkipReason.class)
  void eachReasonOfADesireOrASkipHasItsAnswer(SkipReason why) {
    String expected =
        switch (why) {
          case OUT_OF_SCOPE -> {
            db(DATA + "matchNamespace: [web-]\nstatus: {confinedTo: [home, web-1]}");
            rig.copy("team", "db");
            yield HAS
                + """
                Why:  this installation is confined to the namespaces home, web-1, so nothing is written or deleted here.
                Do:   add the namespace to the chart's value namespaces.
                """;
          }
          case NOT_MATCHED -> {
            db(DATA + "matchNamespace: [web-, api-]");
            yield NO
                + """
          Why:  no pattern of matchNamespace ("web-", "api-") matches the start of its name.
          Do:   add "team$" to matchNamespace.
          """;
          }
          case AVOIDED -> {
            db(DATA + "avoidNamespaces: [kube-, te]");
            yield NO
                + """
          Why:  avoidNamespaces[1] ("te") matches the start of its name.
          Do:   remove that pattern, or narrow it.
          """;
          }
          case LABELS_DIFFER -> {
            db(DATA + "namespaceSelector: {matchLabels: {env: prod, tier: web}}");
            yield NO
                + """
          Why:  namespaceSelector needs env=prod, and it has env=production.
          Do:   run kubectl label --overwrite namespace team env=prod tier=web, or change namespaceSelector.
          """;
          }
          case NO_TERM_MATCHES -> {
            db(
                DATA
                    + "anyOf: [{matchNamespace: [web-]}, {namespaceSelector: {matchExpressions: [{key: env, operator: DoesNotExist}]}}]");
            yield NO
                + """
          Why:  it matches no term of anyOf. In anyOf[0], no pattern of matchNamespace ("web-") matches the start of its name. In anyOf[1], namespaceSelector rules out the label env, and it has env=production.
          Do:   make it match one of them, or add the term {matchNamespace: ["team$"]}.
          """;
          }
          case OPTED_OUT -> {
            db(DATA);
            rig.namespace("team", "metadata: {annotations: {clustersecret.io/exclude: 'a, db'}}");
            rig.copy("team", "db");
            yield HAS
                + """
          Why:  it has opted out: its annotation clustersecret.io/exclude lists db, so the copy is about to be deleted.
          Do:   take db out of that annotation.
          """;
          }
          case OWN_SOURCE -> {
            db("sources: [{secretRef: {namespace: team, name: db}}]");
            rig.secret("team", "db", "");
            yield NO
                + """
          Why:  the Secret team/db is its source, which a ClusterSecret never writes.
          Do:   use the source here, or give the copies another target.name.
          """;
          }
          case PATTERN_TOO_COSTLY -> {
            db(DATA + "matchNamespace: ['" + ".*".repeat(60) + "x']");
            yield NO
                + """
          Why:  a pattern takes too many steps on its name, so nothing is created or deleted here.
          Do:   simplify the pattern: avoid a repeat inside a repeat, and many ".*" in a row.
          """;
          }
          case NAMESPACE_TERMINATING -> {
            db(DATA);
            rig.namespace("team", DELETING + "spec: {finalizers: [kubernetes]}\nstatus: {}");
            yield NO
                + """
          Why:  it is being deleted, so nothing is written to it. Kubernetes deletes any copy after the Pods.
          Do:   wait until it is gone, and create it again.
          """;
          }
          case NAMESPACE_ABANDONED -> {
            db(DATA);
            rig.namespace("team", DELETING + "status: {}");
            yield NO
                + """
          Why:  it is being deleted, and Kubernetes has finished with it.
          Do:   wait until it is gone. If it stays, see its finalizers, and whether the controller runs.
          """;
          }
          case SUSPENDED -> {
            db(DATA + "suspend: true");
            yield NO
                + """
          Why:  the ClusterSecret is suspended, so no copy is made, changed or revoked.
          Do:   set suspend to false.
          """;
          }
          case NO_DATA -> {
            db(SOURCE);
            rig.copy("team", "db");
            yield HAS
                + """
          Why:  it is selected, but there is no data to write: sources[0]: the Secret home/src does not exist.
          Do:   mend that, and the data goes out by itself.
          """;
          }
          case STAGE_NOT_OPEN -> {
            db(
                DATA
                    + STAGES
                    + "status: {rollout: {revision: 7, previousRevision: 6, stage: staging}}");
            rig.copy("team", "db").putObject("data").put("token", "b2xkZXI=");
            yield HAS
                + """
          Why:  it is in the last stage, and revision 7 has yet to pass the stage staging, so it is left on an older revision.
          Do:   see what that waits for, with kubectl clustersecret rollout status db.
          """;
          }
          case SOURCE_GONE -> {
            db(SOURCE + "missingSourcePolicy: Delete");
            yield NO
                + """
          Why:  sources[0]: the Secret home/src does not exist, and missingSourcePolicy is Delete.
          Do:   create the source again, and the copies come back.
          """;
          }
          case FROZEN -> {
            db(DATA + "matchNamespace: ['*']");
            rig.copy("team", "other-name");
            yield HAS
                + """
          Why:  the ClusterSecret is invalid, so nothing is written or deleted: matchNamespace[0]: "*" is a glob, not a regular expression; write ".*".
          Do:   mend the ClusterSecret.
          """;
          }
          case DELETED -> {
            rig.clusterSecret("orders", DATA + "target: {name: db}");
            yield NO
                + """
          Why:  there is no ClusterSecret of this name.
          Do:   check the name with kubectl get clustersecrets.
          Note: the ClusterSecret orders makes copies of this name; ask about that one.
          """;
          }
          case ORPHANED -> {
            rig.copy("team", "db").withObjectProperty("metadata").remove("ownerReferences");
            yield HAS
                + """
          Why:  the ClusterSecret was deleted and left the Secret team/db behind, which nothing updates now.
          Do:   delete that, or create a ClusterSecret of the same name to adopt it.
          """;
          }
          case OLD_NAME -> {
            db(
                DATA
                    + "status: {causes: [{reason: WriteFailed, message: refused by the resource quota tight, count: 1, namespaces: [team]}]}");
            rig.copy("team", "old");
            yield HAS
                + """
          Why:  it is selected, but the copy cannot be written: refused by the resource quota tight.
          Do:   remove that cause. The controller tries again by itself.
          Note: the Secret team/old is a copy under an earlier name or kind, and stays until the new one exists.
          """;
          }
          case HANDED_OVER -> {
            db(DATA);
            rig.clusterSecret("old", DATA);
            rig.copy("team", "db");
            rig.copy("team", "old");
            yield HAS
                + """
          Why:  the ClusterSecret selects every namespace that is not avoided, and the Secret team/db holds the wanted data.
          Note: the Secret team/old is a copy under an earlier name or kind, and the ClusterSecret old is about to take that name.
          """;
          }
        };

    assertAnswer(expected);
  }

  @Test
  void aCopyThatIsRightNamesTheRulesThatSelectIt() {
    db(
        SOURCE
            + "matchNamespace: [web, te]\nanyOf: [{matchNamespace: [x]}, {namespaceSelector: {matchLabels: {env: production}}}]");
    rig.secret("home", "src", "");
    rig.copy("team", "db");

    assertAnswer(
        HAS
            + "Why:  it is selected by matchNamespace[1] (\"te\") and anyOf[1], and the Secret team/db holds the wanted data.\n");
    assertThat(
            Rig.yaml(rig.run("why", "csec/db", "-n", "team", "-o", "json").out())
                .path("reason")
                .asText())
        .isEqualTo("Synced");
  }

  @Test
  void aCopyWithOlderDataIsNotCalledRight() {
    db("stringData: {token: newer}");
    rig.copy("team", "db");

    assertAnswer(
        HAS
            + """
        Why:  the ClusterSecret selects every namespace that is not avoided, and the controller has yet to write the wanted data.
        Do:   if this does not pass in a minute, see whether the controller runs, and its log.
        """);
  }

  @Test
  void aNameThatIsRuledOutComesBeforeLabelsAndSuspension() {
    db(
        DATA
            + "namespaceSelector: {matchLabels: {env: prod}}\navoidNamespaces: [team]\nsuspend: true");
    rig.copy("team", "db");

    assertAnswer(
        HAS
            + """
        Why:  avoidNamespaces[0] ("team") matches the start of its name. The ClusterSecret is also suspended, so no copy is made or revoked until it is resumed.
        Do:   remove that pattern, or narrow it.
        """);
  }

  @Test
  void theControllerIsNotBlamedWhenStatusCannotNameEveryFailure() {
    db(
        DATA
            + "status: {failed: 3000, causes: [{reason: WriteFailed, message: denied, count: 3000, namespaces: [a]}]}");

    assertThat(rig.run("why", "db", "-n", "team").out())
        .contains("more namespaces fail than status can name");
  }

  @Test
  void aForeignSecretIsInTheWay() {
    db("stringData: {token: newer}\nconflictPolicy: Adopt");
    rig.secret("team", "db", "");

    assertAnswer(
        NO
            + """
        Why:  it is selected, but a foreign Secret with other data is in the way.
        Do:   delete it, or set conflictPolicy: Replace.
        """);
  }

  @Test
  void anUndoneRevisionIsNamed() {
    db(DATA + STAGES + "status: {rollout: {revision: 7, undone: true}}");
    rig.copy("team", "db").putObject("data").put("token", "b2xkZXI=");

    assertAnswer(
        HAS
            + """
        Why:  revision 7 was undone, so it is left on an older revision.
        Do:   change the data to start a new revision.
        """);
  }

  @Test
  void whatOnlyTheControllerCanFindInvalidComesFromStatus() {
    db(
        DATA
            + "status: {failed: 0, conditions: [{reason: Invalid, message: a cycle, observedGeneration: 1}]}");

    assertAnswer(
        NO
            + """
        Why:  the ClusterSecret is invalid, so nothing is written or deleted: a cycle.
        Do:   mend the ClusterSecret.
        """);
  }

  @Test
  void aSourceThatTheCallerMayNotReadIsNotCalledMissing() {
    db(
        SOURCE
            + "missingSourcePolicy: Delete\nstatus: {conditions: [{reason: Synced, message: 3 of 3 namespaces synced}]}");
    rig.copy("team", "db");
    rig.forbid("/home/");

    assertAnswer(
        HAS
            + """
        Why:  the ClusterSecret selects every namespace that is not avoided. The data was not compared, and status says Synced: 3 of 3 namespaces synced.
        Note: you may not read the Secret home/src.
        """);
  }

  @Test
  void aTenantWhoSeesNothingIsToldWhomToAsk() {
    rig.forbid("/clustersecrets");
    rig.forbid("/secrets");

    assertAnswer(
        """
        The namespace team may or may not have a copy of db.
        Why:  nothing that you may read shows a copy or a failure. Only the ClusterSecret shows which namespaces it selects, and whether a source is missing.
        Do:   ask whoever manages the ClusterSecret to run kubectl clustersecret why db -n team.
        Note: you may not read the ClusterSecret db, or the namespace's Secrets.
        """);
  }

  @Test
  void aCallerWhoMayNotReadTheNamespaceLearnsOfAMissingSourceFromStatus() {
    db(
        SOURCE
            + "status: {conditions: [{type: Ready, status: 'False', reason: SourceNotFound, message: the Secret home/src does not exist, observedGeneration: 1}]}");
    rig.forbid("/namespaces/team");

    assertThat(rig.run("why", "db", "-n", "team").out())
        .contains(
            "Why:  the ClusterSecret has no data to write in any namespace: the Secret home/src does not exist.");
  }

  @Test
  void aNameThatWouldChangeTheUrlIsRefusedBeforeAnyRequest() {
    assertThat(rig.run("why", "../x", "-n", "team").err())
        .startsWith("error: \"../x\" is not a valid name");
    assertThat(rig.run("why", "db", "-n", "a/b").err())
        .startsWith("error: \"a/b\" is not a namespace's name");
    assertThat(rig.requests).isEmpty();
  }

  private void db(String yaml) {
    rig.clusterSecret("db", yaml);
  }

  private void assertAnswer(String expected) {
    assertThat(rig.run("why", "db", "-n", "team")).isEqualTo(new Rig.Result(0, expected, ""));
  }
}
