package io.clustersecret.common.consumer;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.RolloutPolicy;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What we keep of a workload.
 *
 * @param controller its own owner, such as a CronJob or an operator's resource; null if it has none
 * @param uses the Secrets and ConfigMaps that its Pod template reads
 * @param hindrance why no restart would replace its Pods; null if one would
 * @param restarted our last restart of it
 * @param wantsPods false if it is scaled to zero, or is a Job
 */
public record Workload(
    WorkloadKind kind,
    String namespace,
    String name,
    String uid,
    ResourceVersion version,
    @Nullable Owner controller,
    Set<ObjectName> uses,
    RestartChoice choice,
    @Nullable String hindrance,
    @Nullable RestartMark restarted,
    Progress progress,
    boolean wantsPods) {

  /** How far its latest template has come. */
  public enum Progress {
    /** Its controller has yet to see the template. */
    UNSEEN,
    ROLLING,
    /** A Deployment's {@code ProgressDeadlineExceeded}. */
    DEADLINE_EXCEEDED,
    ROLLED_OUT
  }

  public static Workload of(WorkloadKind kind, JsonNode object) {
    JsonNode metadata = object.path("metadata");
    JsonNode spec = object.path("spec");
    return new Workload(
        kind,
        metadata.path("namespace").asText().intern(),
        metadata.path("name").asText(),
        metadata.path("uid").asText(),
        ResourceVersion.of(object),
        Owner.of(metadata),
        hasEnded(kind, object) ? Set.of() : Set.copyOf(Uses.ofPod(spec.at("/template/spec"))),
        RestartChoice.of(metadata),
        hindrance(kind, object),
        RestartMark.of(spec.at("/template/metadata")),
        progress(kind, object),
        kind.wantedPods(object) > 0);
  }

  public boolean rolledOut() {
    return progress == Progress.ROLLED_OUT;
  }

  public Owner asOwner() {
    return new Owner(kind.name(), name);
  }

  /** Why it is not restarted under this policy; null if it is. */
  public @Nullable String whyLeftAlone(RolloutPolicy.Restart policy) {
    if (policy == RolloutPolicy.Restart.Never) {
      return "rollout.restart is Never";
    }
    if (hindrance != null || choice == RestartChoice.YES) {
      return hindrance;
    }
    if (choice == RestartChoice.NO) {
      return "opted out";
    }
    return policy == RolloutPolicy.Restart.All ? null : "not opted in";
  }

  /** Such as {@code Deployment shop/web}. */
  @Override
  public String toString() {
    return kind + " " + namespace + "/" + name;
  }

  private static Progress progress(WorkloadKind kind, JsonNode object) {
    if (kind != WorkloadKind.Job
        && object.at("/status/observedGeneration").asLong()
            < object.at("/metadata/generation").asLong()) {
      return Progress.UNSEEN;
    }
    if (kind.isRolledOut(object)) {
      return Progress.ROLLED_OUT;
    }
    return object
            .at("/status/conditions")
            .findValuesAsText("reason")
            .contains("ProgressDeadlineExceeded")
        ? Progress.DEADLINE_EXCEEDED
        : Progress.ROLLING;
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
    if (object.at("/spec/updateStrategy/rollingUpdate/partition").asInt() > 0) {
      return "its partition keeps Pods from being replaced";
    }
    return object.at("/spec/updateStrategy/type").asText().equals("OnDelete")
        ? "its strategy is OnDelete"
        : null;
  }
}
