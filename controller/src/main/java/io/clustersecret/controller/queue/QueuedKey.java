package io.clustersecret.controller.queue;

import io.clustersecret.common.kube.Backoff;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link WorkQueue} knows of one key. It is read and changed only under the queue's lock.
 */
final class QueuedKey<K> {
  /** How many retries use a fresh backoff after urgent news. They take up to 3 s in all. */
  private static final int PROMPT_RETRIES = 6;

  final K key;

  /** The lane that it waits in, if it does. */
  @Nullable Lane queuedIn;

  /** The lane that it was taken from, while a worker has it. */
  @Nullable Lane takenFrom;

  /** The lane that it was added to while a worker had it. */
  @Nullable Lane addedAgainTo;

  /** The lane that it was taken from, while it is postponed and in no line. */
  @Nullable Lane postponedFrom;

  Instant queuedAt = Instant.MIN;

  /** When its timer fires; null if it has none. */
  @Nullable Instant dueAt;

  /** Orders timers that fire at the same time. */
  long timerNumber;

  /** The end of a wait that the API server asked for. */
  Instant notBefore = Instant.MIN;

  int failures;

  /** The cause of its last failure, and whether the retry is prompt. Each has its own line. */
  String retryLine = "";

  private int promptRetriesLeft;

  QueuedKey(K key) {
    this.key = key;
  }

  /**
   * Counts a failure, and returns the wait before the retry.
   *
   * <p>Admission has its own caches, so it may refuse a write once more just after we saw the cause
   * go, as when a quota is raised. So after urgent news of a failing key, a few retries use a fresh
   * backoff, and do not queue behind the keys that have had no news.
   */
  Duration fail(String kind, Duration retryAfter) {
    if (failures == 0) {
      promptRetriesLeft = 0;
    } else if (takenFrom == Lane.URGENT) {
      promptRetriesLeft = PROMPT_RETRIES;
    }
    failures++;
    if (promptRetriesLeft > 0) {
      promptRetriesLeft--;
      retryLine = kind + " after news";
      return Backoff.WRITES.after(PROMPT_RETRIES - promptRetriesLeft, retryAfter);
    }
    retryLine = kind;
    return Backoff.WRITES.after(failures, retryAfter);
  }
}
