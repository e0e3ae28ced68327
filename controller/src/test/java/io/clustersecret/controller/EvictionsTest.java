package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.model.Marks;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Restarts by eviction, for an owner of a kind that we do not watch. The test plays that owner. */
class EvictionsTest extends RolloutRig {
  private static final String ROLLOUT =
      "rollout: {restart: 'OptIn', maxRestarts: 1, timeout: '2m'}";

  private String spec = SPEC;

  @BeforeEach
  void deliver() {
    namespaces("a");
    rotate("one", ROLLOUT);
  }

  @Test
  void theNextPodGoesOnlyOnceTheReplacementIsReadyEvenUnderANewLeader() {
    List.of("db-0", "db-1").forEach(name -> start(name, "Database", "db"));
    rotate("two", ROLLOUT);
    assertThat(evicted()).containsExactly("db-0");

    deletePod("a/db-0");
    changeLeader();
    runFor(Duration.ofSeconds(20));
    start("db-0", "Database", "db");
    setPod("a/db-0", PodStatus.unschedulable());
    runFor(Duration.ofSeconds(20));
    assertThat(evicted()).isEmpty();

    setPod("a/db-0", PodStatus.ready(clock.instant(), 0));
    settle();
    assertThat(evicted()).containsExactly("db-1");
    start("db-1", "Database", "db");
    changeLeader();
    runFor(Duration.ofMinutes(3));
    assertThat(evicted()).isEmpty();
    assertThat(consumers()).isEqualTo("Current: no consumer has a Pod that is older than the data");
  }

  @Test
  void anOwnerThatNeverReplacesItsPodLosesNoOther() {
    List.of("db-0", "db-1").forEach(name -> start(name, "Database", "db"));
    rotate("two", ROLLOUT);
    deletePod("a/db-0");

    runFor(Duration.ofMinutes(6));

    assertThat(evicted()).containsExactly("db-0");
    assertThat(consumers())
        .startsWith("RestartFailed")
        .contains("Database a/db (an evicted Pod has no ready replacement");
  }

  @Test
  void anOwnerWhoseOnlyPodIsGoneKeepsItsSlot() {
    List.of("x", "y").forEach(name -> start(name, "Database", name));
    rotate("two", ROLLOUT);
    deletePod("a/x");

    runFor(Duration.ofSeconds(30));

    assertThat(evicted()).containsExactly("x");
  }

  @Test
  void aBlockedEvictionFreesItsSlotAndFailsAfterTheTimeout() {
    List.of("x", "y").forEach(name -> start(name, "Database", name));
    api.always("POST /api/v1/namespaces/a/pods/x/", ApiFailure.Reason.Disruption);

    rotate("two", ROLLOUT);
    assertThat(evicted()).containsExactly("x", "y");
    start("y", "Database", "y");
    settle();
    assertThat(consumers()).startsWith("Restarting").contains("cannot evict the Pod x");
    runFor(Duration.ofMinutes(2));

    assertThat(consumers()).startsWith("RestartFailed");
  }

  @Test
  void noPodIsEvictedUnlessThatIsOnRecord() {
    start("x", "Database", "x");
    api.always("PATCH /api/v1/namespaces/home/secrets", ApiFailure.Reason.Denied);

    rotate("two", ROLLOUT);
    runFor(Duration.ofSeconds(10));

    assertThat(evicted()).isEmpty();
  }

  @Test
  void aBarePodAndAJobsAreNeverEvicted() {
    start("bare", null, null);
    start("job-x", "Job", "job");

    rotate("two", ROLLOUT);

    assertThat(evicted()).isEmpty();
    assertThat(consumers()).startsWith("Stale: 2 consumers");
  }

  @Test
  void twoClusterSecretsNeverTakeTwoPodsOfOneOwnerEvenUnderANewLeader() {
    shareAnOwner();
    apply("tls", "stringData: {token: 'two'}, " + ROLLOUT);
    rotate("two", ROLLOUT);
    assertThat(evicted()).containsExactly("db-0");

    deletePod("a/db-0");
    changeLeader();
    runFor(Duration.ofSeconds(20));
    assertThat(evicted()).isEmpty();

    for (int i = 0; i < 2; i++) {
      startAll("db-" + i);
      assertThat(evicted()).containsExactly("db-" + (i + 1));
    }
  }

  @Test
  void neitherAnUndoNorNewDataTakesASecondPodWhileTheFirstIsMissing() {
    String fields = stage("undoOnFailure: true,", "db-0", "db-1", "db-2");
    assertThat(evicted()).containsExactly("db-0");
    deletePod("a/db-0");

    runFor(Duration.ofMinutes(5));
    assertThat(ready("db")).startsWith("Undone");
    rotate("three", fields);
    runFor(Duration.ofMinutes(3));

    assertThat(evicted()).isEmpty();
  }

  @Test
  void aStageWaitsForAnOwnersOnlyPodAndHaltsIfThatIsNeverReplaced() {
    deploy("a/web");
    stage("", "db-0");
    deletePod("a/db-0");
    finish("a/web", true);

    runFor(Duration.ofSeconds(30));
    assertThat(ready("db")).contains("waiting for its restarts");
    runFor(Duration.ofMinutes(2));

    assertThat(ready("db"))
        .startsWith("Halted")
        .contains("Database a/db (an evicted Pod has no ready replacement");
    assertThat(token("prod", "db")).isEqualTo("one");
  }

  @Test
  void aBlockedFirstEvictionIsNotTriedOutsideTheWindow() {
    startAll("db-0", "db-1");
    block("db-0");
    rotate(
        "two",
        "rollout: {restart: 'OptIn', windows: [{from: '11:00', to: '12:01', timeZone: 'UTC'}]}");
    assertThat(evicted()).containsExactly("db-0");

    clock.pass(Duration.ofHours(5));
    runFor(Duration.ofMinutes(2));
    assertThat(evicted()).isEmpty();

    clock.pass(Duration.ofHours(18));
    runFor(Duration.ofSeconds(2));
    assertThat(evicted()).containsExactly("db-0");
    assertThat(consumers()).startsWith("Restarting");
  }

  @Test
  void aNewLeaderLooksAtTheOtherPodsBeforeItTriesAgain() {
    startAll("db-0", "db-1");
    block("db-0");
    rotate("two", ROLLOUT);
    terminate("db-1");
    assertThat(evicted()).containsExactly("db-0");

    changeLeader();
    runFor(Duration.ofSeconds(20));

    assertThat(evicted()).isEmpty();
  }

  @Test
  void aCrashedPodGoesThoughAReadyOneWasBlockedFirst() {
    Instant started = clock.instant();
    startAll("db-0", "db-1");
    block("db-0");
    rotate("two", ROLLOUT);

    setPod("a/db-1", PodStatus.crashed(started, 2));
    settle();

    assertThat(evicted()).containsExactly("db-0", "db-1");
  }

  @Test
  void aNewRevisionGetsItsOwnTimeoutAfterABlockedEviction() {
    block("db-0");
    String fields = stage("undoOnFailure: true,", "db-0", "db-1");
    runFor(Duration.ofMinutes(3));
    assertThat(ready("db")).startsWith("Undone");

    rotate("three", fields);

    assertThat(ready("db")).startsWith("RollingOut");
  }

  @Test
  void aPodThatNeverEndsIsNamed() {
    startAll("db-9");
    terminate("db-9");

    stage("", "db-0");

    assertThat(evicted()).isEmpty();
    assertThat(ready("db")).contains("no Pod is evicted while db-9 is out of service");
  }

  @Test
  void aPodOnALostNodeIsLeftAloneAndUndoesNothing() {
    startAll("db-9");
    setPod("a/db-9", PodStatus.nodeLost(clock.instant()));
    stage("undoOnFailure: true,", "db-0");
    startAll("db-0");

    runFor(Duration.ofMinutes(3));

    assertThat(evicted()).containsExactly("db-0");
    assertThat(token("prod", "db")).isEqualTo("two");
  }

  @Test
  void noSecondPodGoesAtOnceWhenTheFirstEvictorBecomesInvalid() {
    shareAnOwner();
    apply("tls", "stringData: {token: 'two'}, " + ROLLOUT);
    runFor(Duration.ofSeconds(4));
    deletePod("a/db-0");
    rotate("two", ROLLOUT);

    apply("tls", "matchNamespace: ['('], " + TOKEN);
    runFor(Duration.ofMinutes(1));
    assertThat(evicted()).containsExactly("db-0");

    runFor(Duration.ofSeconds(70));
    assertThat(evicted()).containsExactly("db-1");
  }

  @Test
  void aNeighbourWhoseRecordCannotBeReadIsNamed() {
    shareAnOwner();
    failReadsOfTheRecordOf("tls");
    changeLeader();

    rotate("two", ROLLOUT);
    runFor(Duration.ofMinutes(3));

    assertThat(consumers()).startsWith("Stale").contains("the ClusterSecret tls may be evicting");
  }

  /** Three Pods use the copies of both db and tls. */
  private void shareAnOwner() {
    spec =
        "spec: {containers: [{name: 'app', envFrom: [{secretRef: {name: 'db'}}, {secretRef: {name: 'tls'}}]}]}";
    apply("tls", "stringData: {token: 'one'}, " + ROLLOUT);
    runFor(Duration.ofSeconds(3));
    startAll("db-0", "db-1", "db-2");
  }

  /** Starts these Pods, and then a staged revision. Returns the manifest's fields. */
  private String stage(String options, String... pods) {
    String fields =
        "rollout: {restart: 'All', timeout: '2m', "
            + options
            + " stages: [{name: 's', matchNamespace: ['a'], wait: '10s'}]}";
    namespaces("prod");
    rotate("one", fields);
    startAll(pods);
    rotate("two", fields);
    return fields;
  }

  private void block(String pod) {
    api.always("POST /api/v1/namespaces/a/pods/" + pod + "/", ApiFailure.Reason.Disruption);
  }

  private void terminate(String name) {
    editPod(
        "a/" + name,
        pod -> pod.withObject("/metadata").put("deletionTimestamp", clock.instant().toString()));
  }

  private void startAll(String... names) {
    List.of(names).forEach(name -> start(name, "Database", "db"));
    runFor(Duration.ofSeconds(3));
  }

  private void start(String name, String kind, String owner) {
    podUnseen("a/" + name, null);
    editPod(
        "a/" + name,
        pod -> {
          pod.setAll(Manifests.json(spec));
          pod.withObject("/metadata/annotations").put(Marks.RESTART, "evict");
          if (kind != null) {
            pod.withArray("/metadata/ownerReferences")
                .addObject()
                .put("kind", kind)
                .put("name", owner)
                .put("controller", true);
          }
        });
  }

  /** Since the last call. */
  private List<String> evicted() {
    return sent("/eviction").stream()
        .map(request -> request.replaceAll(".*/pods/|/eviction", ""))
        .toList();
  }
}
