package io.clustersecret.common.consumer;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.ResourceVersion;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What we keep of a Pod that has not ended.
 *
 * @param createdAt in whole seconds, by the API server's clock
 * @param madeBy the restart of ours that made it; null if none did
 * @param leaving whether it is being deleted or evicted
 * @param runsOnce whether it is meant to end, as a Job's is
 */
public record PodView(
    String namespace,
    String name,
    String uid,
    ResourceVersion version,
    Owner owner,
    Instant createdAt,
    Map<ObjectName, Use> uses,
    RestartChoice choice,
    @Nullable RestartMark madeBy,
    boolean leaving,
    boolean runsOnce,
    PodHealth health) {

  /**
   * How a Pod uses one object. The times are by its node's clock, and null for "not yet".
   *
   * @param startedAt when the first container that reads it started
   * @param mountedAt by when the kubelet had read it for a volume
   * @param onlyLiveFiles whether the kubelet keeps every use of it up to date
   */
  public record Use(
      @Nullable Instant startedAt, @Nullable Instant mountedAt, boolean onlyLiveFiles) {}

  /** The objects among the wanted ones that this Pod uses; none if it has ended. */
  public static List<ObjectName> usesOf(JsonNode pod, Predicate<ObjectName> wanted) {
    return hasEnded(pod)
        ? List.of()
        : Uses.ofPod(pod.path("spec")).stream().filter(wanted).toList();
  }

  public static boolean hasEnded(JsonNode pod) {
    return List.of("Succeeded", "Failed").contains(pod.at("/status/phase").asText());
  }

  /** {@code used} comes from {@link #usesOf}, and {@code last} is the last view under this name. */
  public static PodView of(
      JsonNode pod, List<ObjectName> used, @Nullable PodView last, Instant now) {
    JsonNode metadata = pod.path("metadata");
    JsonNode status = pod.path("status");
    String uid = metadata.path("uid").asText();
    Instant createdAt = Instant.parse(metadata.path("creationTimestamp").asText());
    boolean leaving =
        metadata.hasNonNull("deletionTimestamp")
            || PodHealth.condition(status, "DisruptionTarget")
                .path("status")
                .asText()
                .equals("True");
    return new PodView(
        metadata.path("namespace").asText().intern(),
        metadata.path("name").asText(),
        uid,
        ResourceVersion.of(pod),
        Owner.ofPod(metadata),
        createdAt,
        used.stream()
            .collect(
                Collectors.toUnmodifiableMap(name -> name, name -> useOf(pod, name, createdAt))),
        RestartChoice.of(metadata),
        RestartMark.of(metadata),
        leaving,
        !pod.at("/spec/restartPolicy").asText("Always").equals("Always"),
        PodHealth.of(
            pod,
            createdAt,
            leaving,
            last != null && last.uid.equals(uid) ? last.health : null,
            now));
  }

  private static Use useOf(JsonNode pod, ObjectName object, Instant createdAt) {
    JsonNode spec = pod.path("spec");
    JsonNode status = pod.path("status");
    boolean onlyLiveFiles = Uses.isOnlyInLiveFiles(spec, object);
    if (!status.has("containerStatuses")) {
      return new Use(
          status.path("phase").asText().equals("Pending") ? null : createdAt, null, onlyLiveFiles);
    }
    boolean mounted = Uses.ofVolumes(spec).contains(object);
    Set<String> readers =
        Uses.containers(spec)
            .filter(container -> mounted || Uses.ofContainer(container).contains(object))
            .map(container -> container.path("name").asText())
            .collect(Collectors.toSet());
    Instant startedAt =
        Stream.of("initContainerStatuses", "containerStatuses", "ephemeralContainerStatuses")
            .flatMap(list -> status.path(list).valueStream())
            .filter(container -> readers.contains(container.path("name").asText()))
            .flatMap(container -> container.findValues("startedAt").stream())
            .filter(JsonNode::isTextual)
            .map(text -> Instant.parse(text.asText()))
            .min(Comparator.naturalOrder())
            .orElse(null);
    // The kubelet mounts the volumes before it sets this condition.
    JsonNode sandbox = PodHealth.condition(status, "PodReadyToStartContainers");
    Instant mountedAt =
        mounted && sandbox.path("status").asText().equals("True")
            ? Instant.parse(sandbox.path("lastTransitionTime").asText(createdAt.toString()))
            : null;
    return new Use(startedAt, mountedAt, onlyLiveFiles);
  }
}
