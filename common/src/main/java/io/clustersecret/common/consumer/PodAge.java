package io.clustersecret.common.consumer;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.ObjectName;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One Pod that may have read a copy before its last change.
 *
 * @param createdAt in whole seconds, by the API server's clock
 * @param startedSince whether each container that reads the copy started after the change, or has
 *     yet to
 */
public record PodAge(Instant createdAt, boolean startedSince, boolean terminating) {
  /**
   * Null if the Pod is not this workload's, has ended, does not use the copy, or is newer than the
   * change.
   */
  public static @Nullable PodAge of(
      JsonNode pod, Workload workload, ObjectName copy, ChangeTime change) {
    return belongsTo(workload, pod.path("metadata")) ? of(pod, copy, change) : null;
  }

  /** The same, whoever owns the Pod. */
  public static @Nullable PodAge of(JsonNode pod, ObjectName copy, ChangeTime change) {
    JsonNode metadata = pod.path("metadata");
    Instant createdAt = Instant.parse(metadata.path("creationTimestamp").asText());
    RestartMark madeBy = RestartMark.of(metadata);
    if (change.precedes(createdAt)
        || (madeBy != null && madeBy.covers(change))
        || hasEnded(pod)
        || !Uses.ofPod(pod.path("spec")).contains(copy)) {
      return null;
    }
    return new PodAge(
        createdAt, startedSince(pod, copy, change), metadata.hasNonNull("deletionTimestamp"));
  }

  /**
   * Whether the Pod only waited for the copy to be created, and so is not stale. This is the only
   * case in which we trust the containers' start times, because they are by the node's clock.
   */
  public boolean onlyWaitedFor(Instant copyCreatedAt) {
    return startedSince && !copyCreatedAt.isBefore(createdAt);
  }

  public static boolean hasEnded(JsonNode pod) {
    return List.of("Succeeded", "Failed").contains(pod.at("/status/phase").asText());
  }

  private static boolean belongsTo(Workload workload, JsonNode metadata) {
    String replicaSet = workload.name() + "-" + metadata.at("/labels/pod-template-hash").asText();
    return metadata
        .path("ownerReferences")
        .valueStream()
        .anyMatch(
            owner ->
                workload.kind() == WorkloadKind.Deployment
                    ? owner.path("kind").asText().equals("ReplicaSet")
                        && isNamedAs(owner.path("name").asText(), replicaSet)
                    : owner.path("uid").asText().equals(workload.uid()));
  }

  /** Kubernetes shortens a name that would be too long. */
  private static boolean isNamedAs(String owner, String replicaSet) {
    return owner.equals(replicaSet)
        || (replicaSet.length() > 253 && owner.regionMatches(0, replicaSet, 0, 240));
  }

  private static boolean startedSince(JsonNode pod, ObjectName copy, ChangeTime change) {
    JsonNode status = pod.path("status");
    if (!status.has("containerStatuses")) {
      return status.path("phase").asText().equals("Pending");
    }
    boolean mounted = Uses.ofVolumes(pod.path("spec")).contains(copy);
    // The kubelet mounts the volumes before it sets this condition.
    boolean mountedBefore =
        mounted
            && status
                .path("conditions")
                .valueStream()
                .anyMatch(
                    condition ->
                        condition.path("type").asText().equals("PodReadyToStartContainers")
                            && condition.path("status").asText().equals("True")
                            && !change.precedes(
                                Instant.parse(
                                    condition
                                        .path("lastTransitionTime")
                                        .asText(Instant.EPOCH.toString()))));
    if (mountedBefore) {
      return false;
    }
    Set<String> readers =
        Uses.containers(pod.path("spec"))
            .filter(container -> mounted || Uses.ofContainer(container).contains(copy))
            .map(container -> container.path("name").asText())
            .collect(Collectors.toSet());
    return Stream.of("initContainerStatuses", "containerStatuses")
        .flatMap(list -> status.path(list).valueStream())
        .filter(container -> readers.contains(container.path("name").asText()))
        .flatMap(container -> container.findValues("startedAt").stream())
        .filter(JsonNode::isTextual)
        .allMatch(start -> change.precedes(Instant.parse(start.asText())));
  }
}
