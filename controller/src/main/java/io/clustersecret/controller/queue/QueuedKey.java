package io.clustersecret.controller.queue;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link WorkQueue} knows of one key. It is read and changed only under the queue's lock.
 */
final class QueuedKey<K> {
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
  String lastFailure = "";

  QueuedKey(K key) {
    this.key = key;
  }
}
