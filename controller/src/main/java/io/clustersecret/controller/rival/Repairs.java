package io.clustersecret.controller.rival;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.kube.Backoff;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Notices an object that another program keeps undoing, so that we do not race it. Each write has
 * an <em>intent</em>, such as the plan that it carries out. Only writes with equal intents are
 * repairs.
 */
public final class Repairs<K> {
  private static final int FREE_REPAIRS = 10;
  private static final Duration WINDOW = Duration.ofMinutes(1);
  private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(2), Duration.ofSeconds(30));

  private static final class History {
    final Deque<Instant> times = new ArrayDeque<>(2);
    @Nullable Object intent;
    Instant disturbedAt = Instant.MIN;
    Instant heldUntil = Instant.MIN;
    int rounds;
    @Nullable String editor;
  }

  private final InstantSource clock;
  private final Map<K, History> histories = new HashMap<>();
  private Instant sweptAt;

  public Repairs(InstantSource clock) {
    this.clock = clock;
    this.sweptAt = clock.instant();
  }

  /** Someone else may have changed or deleted the object; {@code editor} is their field manager. */
  public synchronized void disturbed(K key, @Nullable String editor) {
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

  public synchronized void wrote(K key, Object intent) {
    History history = histories.get(key);
    if (history == null) {
      return;
    }
    Instant now = clock.instant();
    Instant longAgo = now.minus(WINDOW);
    boolean newIntent = !intent.equals(history.intent);
    if (newIntent || history.heldUntil.isBefore(longAgo)) {
      history.rounds = 0;
    }
    history.intent = intent;
    history.times.removeIf(time -> newIntent || time.isBefore(longAgo));
    history.times.add(now);
    if (history.rounds > 0 || history.times.size() >= FREE_REPAIRS) {
      history.heldUntil = now.plus(BACKOFF.after(++history.rounds, Duration.ZERO));
    }
  }

  /** How long the next repair must wait; empty if it need not. */
  public synchronized Optional<Duration> delay(K key, Object intent) {
    History history = histories.get(key);
    Instant now = clock.instant();
    boolean held =
        history != null
            && intent.equals(history.intent)
            && history.rounds > 0
            && history.heldUntil.isAfter(now);
    return held
        ? Optional.of(Duration.between(now, requireNonNull(history).heldUntil))
        : Optional.empty();
  }

  /** {@code what} completes the words "another program keeps undoing". */
  public synchronized Explanation explain(K key, String what) {
    History history = histories.get(key);
    String editor = history == null ? null : history.editor;
    String who = editor == null ? "another program" : "the field manager " + Text.quote(editor);
    return new Explanation(ReadyReason.Conflict, who + " keeps undoing " + what, true);
  }
}
