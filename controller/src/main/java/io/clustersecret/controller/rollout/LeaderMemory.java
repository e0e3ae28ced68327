package io.clustersecret.controller.rollout;

import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.time.Moment;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What this leader remembers of one ClusterSecret from one job to the next. Only the job that holds
 * its key uses it. A new leader does without: it may wait longer, but opens nothing sooner.
 */
final class LeaderMemory {
  final String uid;
  final Map<String, RestartAttempt> attempts = new HashMap<>();
  final Map<String, Observation.Eviction> evictions = new HashMap<>();
  final Map<String, Observation.Failure> failures = new HashMap<>();
  final RolloutStore.Known stored = new RolloutStore.Known();

  /** One read of the ClusterSecret after this confirms all the writes of a job. */
  Moment jobBegan = Moment.NEVER;

  /** As in {@link Observation.Consumers}. */
  Instant podsCheckedAt = Instant.EPOCH;

  /** The last change of any copy, and the first of those that led up to it closely. */
  Instant lastChange = Instant.EPOCH;

  Instant burstBegan = Instant.EPOCH;

  /** A check whose result the watch of Pods has yet to reach; otherwise null. */
  PodChecks.@Nullable Listing awaitedPods;

  /** How long to gather changes before the next job. Any thread reads it. */
  volatile Duration gathering = Duration.ZERO;

  LeaderMemory(String uid) {
    this.uid = uid;
  }

  /** Keeps what the decision says of the present consumers, and forgets the others. */
  void keep(List<ConsumerState> consumers) {
    attempts.clear();
    Set<String> pods = new HashSet<>();
    for (ConsumerState consumer : consumers) {
      Workload workload = consumer.group().workload();
      if (workload != null && consumer.attempt() != null) {
        attempts.put(workload.uid(), consumer.attempt());
      }
      if (!evictions.isEmpty()) {
        consumer.group().pods().forEach(pod -> pods.add(pod.uid()));
      }
    }
    evictions.keySet().retainAll(pods);
  }
}
