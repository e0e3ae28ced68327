package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Follows a world's Pods and Deployments. It holds them to the invariant that a workload restarts
 * only as it has asked, once for each change, and in a window.
 */
final class Consumers {
  static final String RESTARTED = "clustersecret.io/restarted";

  private final Sightings seen;
  private final Map<String, Deployment> deployments = new HashMap<>();
  private final Map<String, PodLife> pods = new LinkedHashMap<>();

  /** For each namespace, the stamps of the writes that changed its copy's data. */
  private final Map<String, Set<Instant>> changes = new HashMap<>();

  /** For each Deployment, the changes that it has been restarted for. */
  private final Map<String, Set<Instant>> answered = new HashMap<>();

  /** For each Deployment, the number of the change that showed its last eviction. */
  private final Map<String, Long> evictions = new HashMap<>();

  /** Whether a window has been open, or an undo or expedite in force, since the world settled. */
  private boolean mayRestart;

  /** A restart for a change before this time may have begun in a window. */
  private Instant mayRestartUntil = Instant.MIN;

  private long newest;
  private long settledAt;

  Consumers(Sightings seen) {
    this.seen = seen;
  }

  /** Those that are gone too. */
  Stream<PodLife> pods() {
    return pods.values().stream();
  }

  Stream<PodLife> podsOf(String workload) {
    return pods().filter(pod -> pod.workload.equals(workload));
  }

  Stream<PodLife> using(Place copy) {
    return pods().filter(pod -> !pod.isGone() && pod.copy.equals(copy));
  }

  /**
   * Whether the controller must have heard of the Pod's workload before the change with this
   * number. No watch stalls past the end of a round.
   */
  boolean wasKnownBefore(PodLife pod, long number) {
    return podsOf(pod.workload).anyMatch(each -> each.bornAt <= Math.min(number, settledAt));
  }

  Step.Restart choiceOf(String workload) {
    return deployments.containsKey(workload)
        ? Workloads.choiceOf(deployments.get(workload))
        : Step.Restart.NEVER;
  }

  /** The controller may still be waiting for such a workload's replacement Pod. */
  boolean hasLostAnEvictedWorkload() {
    return !deployments.keySet().containsAll(evictions.keySet());
  }

  void allowRestarts() {
    mayRestart = true;
  }

  void settled() {
    mayRestartUntil = mayRestart ? Instant.now() : mayRestartUntil;
    mayRestart = false;
    settledAt = newest;
  }

  /** For a write of the controller's that gave a copy other values. */
  void noteChange(Stored copy) {
    changes
        .computeIfAbsent(copy.place().namespace(), namespace -> new HashSet<>())
        .add(copy.changedAt());
    using(copy.place()).forEach(pod -> pod.noteChange(copy));
  }

  Optional<String> judge(Deployment deployment, boolean deletion) {
    String name = deployment.getMetadata().getName();
    Deployment before = deletion ? deployments.remove(name) : deployments.put(name, deployment);
    if (before == null || before.getSpec().equals(deployment.getSpec())) {
      return Optional.empty();
    }
    if (Workloads.choiceOf(deployment) != Step.Restart.ROLLING) {
      return Optional.of("a workload that had not opted in was restarted");
    }
    // A Pod that is made in the second of a change is stale.
    Instant createdAt = Instant.parse(deployment.getMetadata().getCreationTimestamp());
    Optional<Instant> cause =
        restartedFor(deployment.getSpec().getTemplate().getMetadata())
            .filter(
                changes.getOrDefault(deployment.getMetadata().getNamespace(), Set.of())::contains)
            .filter(change -> !change.isBefore(createdAt))
            .filter(answered.computeIfAbsent(name, key -> new HashSet<>())::add);
    return cause.isPresent()
        ? judgeWindow(cause.get())
        : Optional.of("a workload was restarted without a change");
  }

  Optional<String> judge(Pod pod, boolean deletion, long version) {
    newest = version;
    PodLife life =
        pods.computeIfAbsent(pod.getMetadata().getUid(), uid -> new PodLife(pod, version));
    life.update(pod, version, seen.latestVersion(life.copy));
    life.goneAt = deletion ? version : life.goneAt;
    if (life.evicted
        || pod.getStatus().getConditions().stream()
            .noneMatch(condition -> condition.getType().equals("DisruptionTarget"))) {
      return Optional.empty();
    }
    life.evicted = true;
    return judgeEviction(life, evictions.put(life.workload, version));
  }

  /** What is still to be done for the consumers of this copy, which has its final data. */
  List<String> unsettled(Stored copy, Spec spec, JsonNode status) {
    List<String> problems = new ArrayList<>();
    JsonNode condition = status.at("/conditions/1");
    for (PodLife pod : using(copy.place()).filter(each -> each.isOlderThan(copy)).toList()) {
      // A later restart waits for a minute, which is longer than a round.
      if (choiceOf(pod.workload) != Step.Restart.NEVER
          && spec.rollout().isInWindow(Instant.now())
          && !answered.containsKey(pod.workload)
          && !evictions.containsKey(pod.workload)
          && podsOf(pod.workload).noneMatch(PodLife::isDown)) {
        problems.add(pod.name + " should have been replaced for " + copy);
      }
      if (!condition.path("status").asText().equals("False")) {
        problems.add(pod.name + " is stale, and the condition is " + condition);
      }
    }
    return problems;
  }

  /** Whether the controller has no reason to call any Pod that uses such a copy stale. */
  boolean areCurrent(Spec spec) {
    return !hasLostAnEvictedWorkload()
        && pods()
            .filter(pod -> !pod.isGone() && spec.targets(pod.copy))
            .allMatch(
                pod -> seen.latest(pod.copy) != null && pod.isNewerThan(seen.latest(pod.copy)));
  }

  /** The change that a Pod or a Pod template was restarted for. */
  static Optional<Instant> restartedFor(ObjectMeta metadata) {
    return Optional.ofNullable(metadata.getAnnotations().get(RESTARTED))
        .map(mark -> mark.replaceFirst(".* for ", ""))
        .filter(change -> !change.isEmpty())
        .map(Instant::parse);
  }

  /** {@code previous} is null for a workload's first eviction. */
  private Optional<String> judgeEviction(PodLife pod, Long previous) {
    boolean deleted = !deployments.containsKey(pod.workload) && !pod.name.equals(pod.workload);
    if (!deleted && choiceOf(pod.workload) != Step.Restart.BY_EVICTION) {
      return Optional.of("a Pod that had not asked for it was evicted");
    }
    List<Stored> copies =
        seen.knownSince(pod.copy, pod.bornAt)
            .flatMap(version -> version.object().stream())
            .toList();
    if (copies.stream().allMatch(pod::isNewerThan)) {
      return Optional.of("a current Pod was evicted");
    }
    // A replacement that a later change has made stale need not be ready.
    if (previous != null
        && podsOf(pod.workload)
            .filter(each -> each.bornAt > previous)
            .noneMatch(
                each ->
                    each.firstReadyAt != null || !copies.stream().allMatch(each::isNewerThan))) {
      return Optional.of("a Pod was evicted before the last one had a ready replacement");
    }
    return judgeWindow(
        copies.stream()
            .filter(copy -> !pod.isNewerThan(copy))
            .map(Stored::changedAt)
            .min(Comparator.naturalOrder())
            .orElseThrow());
  }

  private Optional<String> judgeWindow(Instant change) {
    return mayRestart || change.isBefore(mayRestartUntil)
        ? Optional.empty()
        : Optional.of("a restart began outside the window");
  }
}
