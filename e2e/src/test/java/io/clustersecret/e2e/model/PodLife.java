package io.clustersecret.e2e.model;

import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** One Pod, and what its container has read from the copy that it uses. */
final class PodLife {
  final String name;
  final String workload;
  final Place copy;

  /** The number of the change that created it. */
  final long bornAt;

  private final Instant createdAt;
  private final Optional<Instant> restartedFor;

  /** The number of the change that deleted it. */
  long goneAt = Long.MAX_VALUE;

  boolean evicted;
  int crashes;

  /** The number of the change that showed its first crash. */
  long firstCrash = Long.MAX_VALUE;

  /** Null unless its container runs, and is ready. */
  Instant runningSince;

  /** Null if it was never ready. */
  Instant firstReadyAt;

  /** Empty unless its container runs, and began with data that the controller wrote. */
  private Optional<Map<String, String>> read = Optional.empty();

  private long readAt;

  PodLife(Pod pod, long version) {
    ObjectMeta metadata = pod.getMetadata();
    name = metadata.getName();
    workload = metadata.getLabels().get(Workloads.LABEL);
    copy = Workloads.copyUsedBy(pod);
    bornAt = version;
    createdAt = Instant.parse(metadata.getCreationTimestamp());
    restartedFor = Consumers.restartedFor(metadata);
  }

  /** {@code present} is what the copy's place holds. */
  void update(Pod pod, long version, Sightings.Version present) {
    for (ContainerStatus container : pod.getStatus().getContainerStatuses()) {
      var running = container.getState().getRunning();
      int count = container.getRestartCount() + (running == null ? 1 : 0);
      if (running == null) {
        runningSince = null;
        read = Optional.empty();
      } else if (runningSince == null || count != crashes) {
        runningSince = Instant.parse(running.getStartedAt());
        firstReadyAt = firstReadyAt == null ? runningSince : firstReadyAt;
        read = present.object().filter(unused -> !present.byUser()).map(Stored::values);
        readAt = version;
      }
      crashes = count;
      firstCrash = count == 0 ? firstCrash : Math.min(firstCrash, version);
    }
  }

  /** Nothing shows what a container read that started while a slow write was under way. */
  void noteChange(Stored changed) {
    if (runningSince != null && runningSince.isAfter(changed.changedAt())) {
      read = Optional.empty();
    }
  }

  boolean isGone() {
    return goneAt < Long.MAX_VALUE;
  }

  Optional<Map<String, String>> read() {
    return isGone() ? Optional.empty() : read;
  }

  /** Whether it still runs with other data, from before this data arrived in its namespace. */
  boolean missed(Predicate<Map<String, String>> data, Sightings.Version arrival) {
    return readAt < arrival.number() && read().filter(data.negate()).isPresent();
  }

  boolean isDown() {
    return !isGone() && crashes > 0 && runningSince == null;
  }

  /**
   * By the times alone, as the controller must judge. One of the change's second may be neither.
   */
  boolean isNewerThan(Stored present) {
    return createdAt.isAfter(present.changedAt())
        || restartedFor.equals(Optional.of(present.changedAt()));
  }

  boolean isOlderThan(Stored present) {
    return !isNewerThan(present)
        && runningSince != null
        && runningSince.isBefore(present.changedAt().truncatedTo(ChronoUnit.SECONDS));
  }
}
