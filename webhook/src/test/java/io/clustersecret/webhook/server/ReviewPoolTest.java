package io.clustersecret.webhook.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReviewPoolTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private final AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
  private final ReviewPool pool = new ReviewPool("test", 1, now::get);
  private final CompletableFuture<String> slowReview = new CompletableFuture<>();

  @BeforeEach
  void occupyTheThread() {
    var unused = pool.submit(Duration.ofDays(1), slowReview::join);
  }

  @AfterEach
  void freeTheThread() {
    slowReview.complete("done");
  }

  @Test
  void aBurstWaitsItsTurnAndLeavesConnectionsForOtherReviewers() {
    var waiting =
        IntStream.range(0, 384).mapToObj(i -> pool.submit(TIMEOUT, () -> "allowed")).toList();
    assertThatThrownBy(() -> pool.submit(TIMEOUT, () -> "one too many").join())
        .isInstanceOf(RejectedExecutionException.class);
    freeTheThread();

    assertThat(waiting).extracting(CompletableFuture::join).containsOnly("allowed");
  }

  @Test
  void aReviewThatTheApiServerHasGivenUpOnIsSkipped() {
    var old = pool.submit(TIMEOUT, () -> "old");
    now.set(Instant.EPOCH.plus(TIMEOUT).plusSeconds(1));
    var fresh = pool.submit(TIMEOUT, () -> "fresh");
    freeTheThread();

    assertThatThrownBy(old::join).hasCauseInstanceOf(RejectedExecutionException.class);
    assertThat(fresh.join()).isEqualTo("fresh");
  }
}
