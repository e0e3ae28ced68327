package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.model.Marks;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Restarts by eviction, for an owner of a kind that we do not watch. The test plays that owner. */
class EvictionsTest extends RolloutRig {
  private static final String ROLLOUT =
      "rollout: {restart: 'OptIn', maxRestarts: 1, timeout: '2m'}";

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

  private void start(String name, String kind, String owner) {
    podUnseen("a/" + name, null);
    editPod(
        "a/" + name,
        pod -> {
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
