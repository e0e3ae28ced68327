package io.clustersecret.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A job that must wait for room to read large data sends no request in vain. */
class LargeRevisionsTest extends TermRig {
  private static final String LARGE = "x".repeat(1_000_000);
  private static final int FILL_THE_CACHE = 6;
  private static final int FILL_THE_BUDGET = 3;

  @BeforeEach
  void rotateWithValuesPushedOutOfTheCache() {
    namespaces("team");
    putSecret("elsewhere", "staged", LARGE);
    apply(
        "staged",
        "matchNamespace: ['team', 'late'], rollout: {stages: [{name: 'first', matchNamespace: ['team'], wait: '1h'}]}, "
            + Manifests.source("elsewhere", "staged"));
    settle();
    putSecret("elsewhere", "staged", LARGE + "2");
    for (int i = 1; i <= FILL_THE_CACHE; i++) {
      putSecret("elsewhere", "large-" + i, LARGE);
      apply("large-" + i, "matchNamespace: [], " + Manifests.source("elsewhere", "large-" + i));
    }
    // The planner runs, but not yet the rollout loop.
    runFor(Duration.ZERO);
  }

  @Test
  void aNewRevisionIsConfirmedOnlyOnceItsDataIsThere() {
    List<String> confirmations = new ArrayList<>();
    whileReadsHang(
        FILL_THE_BUDGET,
        () -> {
          sent("");
          settle();
          confirmations.addAll(sent("GET " + Paths.clusterSecret("staged")));
        });
    runFor(Duration.ofSeconds(5));

    assertThat(confirmations).isEmpty();
    assertThat((LARGE + "2").equals(token("team", "staged"))).isTrue();
  }

  @Test
  void anOlderRevisionIsReadOnlyOnceThereIsRoomForIt() {
    settle();
    sent("");

    whileReadsHang(FILL_THE_BUDGET, () -> namespaces("late"));
    runFor(Duration.ofSeconds(5));

    assertThat(LARGE.equals(token("late", "staged"))).isTrue();
    assertThat(api.requests)
        .filteredOn(
            request ->
                request.path().contains("-revision-") && request.accept().equals(Request.JSON))
        .hasSize(1);
  }

  private void whileReadsHang(int count, Runnable action) {
    if (count == 0) {
      action.run();
    } else {
      api.once(
          "GET /api/v1/namespaces/elsewhere/secrets/large-" + count,
          () -> whileReadsHang(count - 1, action));
      putSecret("elsewhere", "large-" + count, LARGE + "!");
    }
    settle();
  }
}
