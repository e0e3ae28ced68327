package io.clustersecret.controller.status;

import io.clustersecret.common.kube.Api;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.queue.Job;
import io.clustersecret.controller.queue.Pacing;
import io.clustersecret.controller.queue.Reconciler;
import io.clustersecret.controller.queue.WorkQueue;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes the Events about single namespaces, of which there can be thousands at once. They have a
 * slow queue of their own, and each is renewed until it is withdrawn.
 */
public final class NamespaceEvents implements Reconciler<NamespaceEvents.Key> {
  /** Kubernetes drops an Event after an hour. */
  private static final Duration RENEWAL = Duration.ofMinutes(30);

  private static final Duration RETRY = Duration.ofMinutes(1);
  private static final int BURST = 25;
  private static final int PER_SECOND = 1;

  /** What an Event is about. */
  public enum Topic {
    FAILURE,
    /** Written once, and never renewed. */
    OVERWRITTEN,
    FINALIZER
  }

  /** {@code clusterSecret} is empty for the finalizer, which all of them share. */
  public record Key(Topic topic, String clusterSecret, String namespace) {}

  /**
   * What was sent for one key. It is kept after a withdrawal until the renewal is due, so a failure
   * that comes and goes does not get an Event each time.
   */
  private final class Posted {
    final EventWriter events = new EventWriter(api, metrics);
    volatile @Nullable EventDraft standing;
    @Nullable EventDraft sent;
    Instant renewAt = Instant.MIN;
  }

  private final Api api;
  private final Metrics metrics;
  private final InstantSource uptime;
  private final InstantSource wallClock;
  private final WorkQueue<Key> queue;
  private final Map<Key, Posted> posted = new ConcurrentHashMap<>();

  public NamespaceEvents(
      Api api, Pacing pacing, Metrics metrics, InstantSource uptime, InstantSource wallClock) {
    this.api = api;
    this.metrics = metrics;
    this.uptime = uptime;
    this.wallClock = wallClock;
    this.queue =
        new WorkQueue<>(
            1,
            Key::clusterSecret,
            Key::namespace,
            pacing.limitedTo(PER_SECOND, BURST, uptime),
            uptime);
  }

  public WorkQueue<Key> queue() {
    return queue;
  }

  /**
   * Queues an Event. {@code toldBefore} means that the last leader wrote the same one; the first
   * write then waits, so that a restart writes nothing.
   */
  void post(Key key, EventDraft draft, boolean toldBefore) {
    posted.compute(
        key,
        (unused, known) -> {
          Posted entry = known == null ? new Posted() : known;
          if (known == null && toldBefore) {
            entry.sent = draft;
            entry.renewAt = uptime.instant().plus(RENEWAL.dividedBy(2));
          }
          entry.standing = draft;
          return entry;
        });
    if (key.topic() == Topic.FINALIZER) {
      queue.addUrgent(key);
    } else {
      queue.add(key);
    }
  }

  void withdraw(Key key) {
    Posted entry = posted.get(key);
    if (entry != null) {
      entry.standing = null;
    }
  }

  @Override
  public void reconcile(Job<Key> job) {
    Key key = job.key();
    Posted entry = key.topic() == Topic.OVERWRITTEN ? posted.remove(key) : posted.get(key);
    if (entry == null) {
      return;
    }
    Instant now = uptime.instant();
    EventDraft draft = entry.standing;
    if (draft != null && !(draft.equals(entry.sent) && now.isBefore(entry.renewAt))) {
      entry.sent = draft;
      entry.renewAt = now.plus(entry.events.record(draft, wallClock.instant()) ? RENEWAL : RETRY);
    }
    if (key.topic() != Topic.OVERWRITTEN && now.isBefore(entry.renewAt)) {
      queue.addAfter(key, Duration.between(now, entry.renewAt));
    } else {
      posted.computeIfPresent(key, (unused, known) -> known.standing == null ? null : known);
    }
  }
}
