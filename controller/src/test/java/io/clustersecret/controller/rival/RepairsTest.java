package io.clustersecret.controller.rival;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.common.time.Moment;
import io.clustersecret.controller.FakeClock;
import io.clustersecret.controller.outcome.CopyKey;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class RepairsTest {
  private static final CopyKey KEY = new CopyKey("db", "team");

  private final FakeClock clock = new FakeClock();
  private final Repairs<CopyKey> repairs = new Repairs<>(clock);

  @Test
  void pastTenRepairsInAMinuteTheCopyBacksOffAndTheRivalIsNamed() {
    repair(9, 1, Duration.ofSeconds(1));
    assertThat(repairs.delay(KEY, new Moment(1))).isEmpty();

    repair(1, 1, Duration.ZERO);
    assertThat(repairs.delay(KEY, new Moment(1))).isPresent();
    assertThat(repairs.explain(KEY, "the copy").message())
        .startsWith("the field manager \"rival\"");
  }

  @Test
  void slowerRepairsNeverBackOff() {
    for (int i = 0; i < 50; i++) {
      clock.pass(Duration.ofSeconds(7));
      repair(1, 1, Duration.ZERO);
      assertThat(repairs.delay(KEY, new Moment(1))).isEmpty();
    }
  }

  @Test
  void aNewPlanIsNotHeldUp() {
    repair(10, 1, Duration.ZERO);
    assertThat(repairs.delay(KEY, new Moment(2))).isEmpty();

    repair(1, 2, Duration.ZERO);
    assertThat(repairs.delay(KEY, new Moment(2))).isEmpty();
  }

  @Test
  void theBackoffStaysWhileTheFightGoesOnAndEndsAfterIt() {
    repair(10, 1, Duration.ZERO);
    repair(8, 1, Duration.ofSeconds(30));
    repair(1, 1, Duration.ZERO);
    assertThat(repairs.delay(KEY, new Moment(1)).orElseThrow())
        .isBetween(Duration.ofSeconds(15), Duration.ofSeconds(30));

    clock.pass(Duration.ofMinutes(2));
    repair(1, 1, Duration.ZERO);
    assertThat(repairs.delay(KEY, new Moment(1))).isEmpty();
  }

  private void repair(int times, long plan, Duration apart) {
    for (int i = 0; i < times; i++) {
      repairs.disturbed(KEY, "rival");
      repairs.wrote(KEY, new Moment(plan));
      clock.pass(apart);
    }
  }
}
