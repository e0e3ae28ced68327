package io.clustersecret.controller.copy;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.kube.Backoff;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Reason;
import io.clustersecret.common.text.Text;
import io.clustersecret.common.time.Moment;
import io.clustersecret.controller.outcome.CopyKey;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Notices a copy that another program keeps undoing, so that we do not race it. */
final class Repairs {
  private static final int FREE_REPAIRS = 10;
  private static final Duration WINDOW = Duration.ofMinutes(1);
  private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(2), Duration.ofSeconds(30));

  private static final class History {
    final Deque<Instant> times = new ArrayDeque<>(2);
    Moment planMadeAt = Moment.NEVER;
    Instant disturbedAt = Instant.MIN;
    Instant heldUntil = Instant.MIN;
    int rounds;
    @Nullable String editor;
  }

  private final InstantSource clock;
  private final Map<CopyKey, History> histories = new HashMap<>();
  private Instant sweptAt;

  Repairs(InstantSource clock) {
    this.clock = clock;
    this.sweptAt = clock.instant();
  }

  /** Someone else changed or deleted the copy. */
  synchronized void disturbed(CopyKey key, @Nullable String editor) {
    Instant now = clock.instant();
    Instant longAgo = now.minus(WINDOW);
    if (sweptAt.isBefore(longAgo)) {
      sweptAt = now;
      histories.values().removeIf(history -> history.disturbedAt.isBefore(longAgo));
    }
    History history = histories.computeIfAbsent(key, k -> new History());
    history.disturbedAt = now;
    history.editor = editor == null ? history.editor : editor;
  }

  /** We wrote the copy. Only writes for one and the same plan are repairs. */
  synchronized void wrote(CopyKey key, Moment planMadeAt) {
    History history = histories.get(key);
    if (history == null) {
      return;
    }
    Instant now = clock.instant();
    Instant longAgo = now.minus(WINDOW);
    boolean newPlan = !history.planMadeAt.equals(planMadeAt);
    if (newPlan || history.heldUntil.isBefore(longAgo)) {
      history.rounds = 0;
    }
    history.planMadeAt = planMadeAt;
    history.times.removeIf(time -> newPlan || time.isBefore(longAgo));
    history.times.add(now);
    if (history.rounds > 0 || history.times.size() >= FREE_REPAIRS) {
      history.heldUntil = now.plus(BACKOFF.after(++history.rounds, Duration.ZERO));
    }
  }

  /** How long the next repair must wait; empty if it need not. */
  synchronized Optional<Duration> delay(CopyKey key, Moment planMadeAt) {
    History history = histories.get(key);
    Instant now = clock.instant();
    boolean held =
        history != null
            && history.planMadeAt.equals(planMadeAt)
            && history.rounds > 0
            && history.heldUntil.isAfter(now);
    return held
        ? Optional.of(Duration.between(now, requireNonNull(history).heldUntil))
        : Optional.empty();
  }

  synchronized Explanation explain(CopyKey key) {
    History history = histories.get(key);
    String editor = history == null ? null : history.editor;
    String who = editor == null ? "another program" : "the field manager " + Text.quote(editor);
    return new Explanation(
        Reason.Conflict, who + " keeps undoing our writes; stop it, or give the copy another name");
  }
}
