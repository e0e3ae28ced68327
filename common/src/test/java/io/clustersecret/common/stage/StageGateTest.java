package io.clustersecret.common.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.model.RolloutPolicy;
import io.clustersecret.common.model.Selection;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.model.Steering;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StageGateTest {
  private static final Instant NOW = Instant.parse("2030-01-01T12:00:00Z");
  private static final Selection ALL = new Selection(null, List.of(), List.of(), List.of());
  private static final List<Stage> STAGES =
      List.of(
          new Stage("a", ALL, Duration.ZERO, false),
          new Stage("b", ALL, Duration.ofMinutes(30), false),
          new Stage("c", ALL, Duration.ZERO, true));
  private static final RolloutPolicy POLICY =
      new RolloutPolicy(RolloutPolicy.Restart.OptIn, 5, Duration.ofMinutes(10), STAGES, false);
  private static final Progress START = Progress.staged(7, 6, List.of());

  @Test
  void aStagePassesOnEvidenceThenAfterItsWaitThenByApproval() {
    Progress inB = advance(START, "a", Evidence.Finding.HEALTHY, NOW);
    Progress waiting = advance(inB, "b", Evidence.Finding.HEALTHY, NOW);
    Progress inC = advance(waiting, "b", Evidence.Finding.HEALTHY, NOW.plusSeconds(1800));
    Progress asking = advance(inC, "c", Evidence.Finding.HEALTHY, NOW.plusSeconds(9999));

    assertThat(Stream.of(START, inB, waiting, inC, asking).map(each -> each.openStages(STAGES)))
        .containsExactly(1, 2, 2, 3, 3);
    assertThat(advance(waiting, "b", Evidence.Finding.HEALTHY, NOW.plusSeconds(1799)))
        .isEqualTo(waiting);
    assertThat(
            StageGate.advance(asking, POLICY, new Steering("7/c", ""), Evidence.NONE, NOW)
                .reachedEveryone())
        .isTrue();
  }

  @Test
  void aFailureStartsTheWaitAgain() {
    Progress waiting = advance(START.passing("a"), "b", Evidence.Finding.HEALTHY, NOW);
    Progress failed = advance(waiting, "b", Evidence.Finding.FAILED, NOW.plusSeconds(1000));

    assertThat(
            advance(failed, "b", Evidence.Finding.HEALTHY, NOW.plusSeconds(1800))
                .openStages(STAGES))
        .isEqualTo(2);
  }

  @Test
  void aNewRevisionNeverTakesANumberThatAnAnnotationNamesAlready() {
    assertThat(StageGate.numberAfter(0, new Steering("1/a", "2"))).isEqualTo(3);
    assertThat(StageGate.numberAfter(0, new Steering("7", "nonsense"))).isEqualTo(1);
  }

  @Test
  void onlyEvidenceOrAnApprovalOfThisRevisionOpensAStageAndAnUndoIsForGood() {
    Evidence.Finding[] findings = Evidence.Finding.values();
    for (int seed = 0; seed < 2000; seed++) {
      Random random = new Random(seed);
      Progress progress = START;
      for (int step = 0; step < 20; step++) {
        Evidence evidence =
            new Evidence(
                6 + random.nextInt(2),
                STAGES.get(random.nextInt(3)).name(),
                findings[random.nextInt(findings.length)],
                "");
        Steering steering =
            new Steering(
                List.of("", "", "6", "8/a", "7/b", "x").get(random.nextInt(6)),
                random.nextInt(30) == 0 ? "7" : "6");
        Progress next =
            StageGate.advance(progress, POLICY, steering, evidence, NOW.plusSeconds(step * 600L));

        for (String stage : next.passed()) {
          boolean earned =
              evidence.equals(new Evidence(7, stage, Evidence.Finding.HEALTHY, ""))
                  && !stage.equals("c");
          assertThat(
                  progress.passed().contains(stage)
                      || earned
                      || steering.approve().equals("7/" + stage))
              .as("seed %d", seed)
              .isTrue();
        }
        assertThat(next.finished()).as("seed %d", seed).isFalse();
        if (progress.undone() != null || steering.undo().equals("7")) {
          assertThat(next.openStages(STAGES)).as("seed %d", seed).isZero();
        }
        progress = next;
      }
    }
  }

  private static Progress advance(
      Progress progress, String stage, Evidence.Finding finding, Instant now) {
    return StageGate.advance(
        progress, POLICY, Steering.NONE, new Evidence(7, stage, finding, ""), now);
  }
}
