package io.clustersecret.common.consumer;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.util.List;
import java.util.Locale;

/** The kinds of workload whose Pods can use a copy, spelt as Kubernetes spells them. */
public enum WorkloadKind {
  Deployment,
  StatefulSet,
  DaemonSet,
  /** Reported while it runs, and never restarted. */
  Job;

  public static final List<WorkloadKind> RESTARTABLE = List.of(Deployment, StatefulSet, DaemonSet);

  public String group() {
    return this == Job ? "batch" : "apps";
  }

  /** Its name in URLs and in RBAC. */
  public String resource() {
    return name().toLowerCase(Locale.ROOT) + "s";
  }

  int wantedPods(JsonNode workload) {
    return switch (this) {
      case Deployment, StatefulSet -> workload.at("/spec/replicas").asInt(1);
      case DaemonSet -> workload.at("/status/desiredNumberScheduled").asInt();
      case Job -> 0;
    };
  }

  /** Whether its latest template is out and available, as {@code kubectl rollout status} judges. */
  boolean isRolledOut(JsonNode workload) {
    JsonNode status = workload.path("status");

    int wanted = workload.at("/spec/replicas").asInt(1);
    int updated = status.path("updatedReplicas").asInt();
    return switch (this) {
      case Deployment ->
          updated >= wanted
              && status.path("replicas").asInt() <= updated
              && status.path("availableReplicas").asInt() >= updated;
      case StatefulSet -> {
        JsonNode partition = workload.at("/spec/updateStrategy/rollingUpdate/partition");
        boolean replaced =
            partition.isNumber()
                ? updated >= wanted - partition.asInt()
                : status.path("updateRevision").equals(status.path("currentRevision"));
        yield replaced && status.path("readyReplicas").asInt() >= wanted;
      }
      case DaemonSet -> {
        int nodes = status.path("desiredNumberScheduled").asInt();
        yield status.path("updatedNumberScheduled").asInt() >= nodes
            && status.path("numberAvailable").asInt() >= nodes;
      }
      case Job -> true;
    };
  }
}
