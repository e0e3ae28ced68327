package io.clustersecret.common.kube;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ServerClockTest {
  private Instant uptime = Instant.EPOCH;
  private final ServerClock clock = new ServerClock(() -> uptime);

  @Test
  void itIsNeverBehindTheServerAndComesCloseEvenAfterTheServersClockIsSet() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      Duration ahead = Duration.ofDays(20_000 + seed).plusMillis(random.nextInt(120_000));
      for (int reply = 0; reply < 300; reply++) {
        Instant sentAt = uptime;
        uptime = uptime.plusMillis(random.nextInt(10));
        String date =
            DateTimeFormatter.RFC_1123_DATE_TIME.format(
                uptime.plus(ahead).atOffset(ZoneOffset.UTC));
        uptime = uptime.plusMillis(random.nextInt(10));
        clock.observe(date, sentAt);
        uptime = uptime.plusMillis(random.nextInt(2000));

        assertThat(clock.instant())
            .as("seed %d", seed)
            .isBetween(uptime.plus(ahead), uptime.plus(ahead).plusMillis(1010));
      }
      assertThat(clock.instant()).as("seed %d", seed).isBefore(uptime.plus(ahead).plusMillis(100));
    }
  }

  @Test
  void aHeaderThatIsNoDateChangesNothing() {
    clock.observe("Tue, 01 Jan 2030 12:00:00 GMT", uptime);
    clock.observe("yesterday", uptime);
    clock.observe(null, uptime);

    assertThat(clock.instant()).isEqualTo("2030-01-01T12:00:01Z");
  }
}
