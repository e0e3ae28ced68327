package io.clustersecret.common.consumer;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.RolloutPolicy;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What we keep of a workload.
 *
 * @param uses the Secrets and ConfigMaps that its Pod template reads
 * @param selector the label selector for its Pods, as a list request spells it
 * @param hindrance why no restart would replace its Pods; null if one would
 * @param restarted our last restart of it
 */
public record Workload(
    WorkloadKind kind,
    String namespace,
    String name,
    String uid,
    ResourceVersion version,
    Set<ObjectName> uses,
    String selector,
    Wish wish,
    @Nullable String hindrance,
    @Nullable RestartMark restarted,
    boolean rolledOut,
    boolean failing) {

  /** What its own annotation says of restarts. */
  public enum Wish {
    YES,
    NO,
    NONE
  }

  public static Workload of(WorkloadKind kind, JsonNode object) {
    JsonNode metadata = object.path("metadata");
    JsonNode spec = object.path("spec");
    Set<ObjectName> uses =
        hasEnded(kind, object) ? Set.of() : Set.copyOf(Uses.ofPod(spec.at("/template/spec")));
    Wish wish =
        switch (metadata
            .path("annotations")
            .path(Marks.RESTART)
            .asText()
            .strip()
            .toLowerCase(Locale.ROOT)) {
          case "true" -> Wish.YES;
          case "false" -> Wish.NO;
          default -> Wish.NONE;
        };
    return new Workload(
        kind,
        metadata.path("namespace").asText().intern(),
        metadata.path("name").asText(),
        metadata.path("uid").asText(),
        ResourceVersion.of(object),
        uses,
        uses.isEmpty() ? "" : selector(spec.path("selector")),
        wish,
        hindrance(kind, object),
        RestartMark.of(spec.at("/template/metadata")),
        kind.isRolledOut(object),
        kind.isFailing(object));
  }

  /** Why it is not restarted under this policy; null if it is. */
  public @Nullable String whyLeftAlone(RolloutPolicy.Restart policy) {
    if (policy == RolloutPolicy.Restart.Never) {
      return "rollout.restart is Never";
    }
    if (hindrance != null || wish == Wish.YES) {
      return hindrance;
    }
    if (wish == Wish.NO) {
      return "opted out";
    }
    return policy == RolloutPolicy.Restart.All ? null : "not opted in";
  }

  /** Such as {@code Deployment shop/web}. */
  @Override
  public String toString() {
    return kind + " " + namespace + "/" + name;
  }

  private static boolean hasEnded(WorkloadKind kind, JsonNode object) {
    return kind == WorkloadKind.Job
        && object
            .at("/status/conditions")
            .valueStream()
            .anyMatch(
                condition ->
                    condition.path("status").asText().equals("True")
                        && List.of("Complete", "Failed").contains(condition.path("type").asText()));
  }

  private static @Nullable String hindrance(WorkloadKind kind, JsonNode object) {
    if (kind == WorkloadKind.Job) {
      return "a Job cannot be restarted";
    }
    if (object.path("metadata").hasNonNull("deletionTimestamp")) {
      return "being deleted";
    }
    if (object.at("/spec/paused").asBoolean()) {
      return "paused";
    }
    return object.at("/spec/updateStrategy/type").asText().equals("OnDelete")
        ? "its strategy is OnDelete"
        : null;
  }

  /**
   * Ignores {@code matchExpressions}. A list may then return others' Pods too, but {@link PodAge}
   * checks each Pod's owner.
   */
  private static String selector(JsonNode selector) {
    return selector
        .path("matchLabels")
        .propertyStream()
        .map(label -> label.getKey() + "=" + label.getValue().asText())
        .collect(Collectors.joining(","));
  }
}
