package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** What happened in one world, for whoever must find out why it failed. */
final class Story {
  private record Line(Instant at, String text) {}

  private final List<Line> lines = new ArrayList<>();

  /** The reasons, waits and orders that status has shown, and how Pods were replaced. */
  private final Set<String> reached = new TreeSet<>();

  void tell(Instant at, String text) {
    lines.add(new Line(at, text));
  }

  /** Returns the change in words. */
  String tell(Recorder.Change change) {
    String text = (change.deletion() ? "gone " : "") + describe(change.object());
    if (!(change.object() instanceof Namespace || change.object() instanceof ServiceAccount)) {
      tell(change.seenAt(), "      " + change.version() + " " + text);
    }
    return text;
  }

  Set<String> reached() {
    return reached;
  }

  /** The user's steps, and indented among them what the cluster did. */
  List<String> lines() {
    return lines.stream()
        .sorted(Comparator.comparing(Line::at))
        .map(
            line ->
                "%tM:%1$tS.%1$tL %s"
                    .formatted(line.at().toEpochMilli(), Certificates.abridge(line.text())))
        .toList();
  }

  private String describe(HasMetadata object) {
    String name = object.getKind() + " " + object.getMetadata().getName();
    if (object instanceof Secret || object instanceof ConfigMap) {
      Stored stored = Stored.of(object);
      return stored.isCopy() ? stored + " of " + stored.changedAt() : stored.toString();
    }
    if (object instanceof Deployment deployment) {
      Optional<Instant> restart =
          Consumers.restartedFor(deployment.getSpec().getTemplate().getMetadata());
      restart.ifPresent(change -> reached.add("a restart"));
      return name + restart.map(change -> ", restarted for " + change).orElse("");
    }
    JsonNode status = Script.JSON.valueToTree(object).path("status");
    if (object instanceof Pod) {
      boolean evicted = status.findValuesAsText("type").contains("DisruptionTarget");
      if (evicted) {
        reached.add("an eviction");
      }
      JsonNode container = status.at("/containerStatuses/0");
      return "%s of %s%s %s %s"
          .formatted(
              name,
              object.getMetadata().getCreationTimestamp(),
              evicted ? ", evicted" : "",
              container.path("state"),
              container.path("restartCount"));
    }
    if (object instanceof GenericKubernetesResource && status instanceof ObjectNode fields) {
      reached.addAll(fields.path("conditions").findValuesAsText("reason"));
      reached.addAll(fields.findValuesAsText("order"));
      fields.findValuesAsText("waitingFor").forEach(what -> reached.add("waiting for " + what));
      return "%s, generation %d: %s %s %s"
          .formatted(
              name,
              object.getMetadata().getGeneration(),
              fields
                  .path("conditions")
                  .valueStream()
                  .map(
                      each ->
                          each.path("reason").asText()
                              + " at "
                              + each.path("observedGeneration")
                              + " ("
                              + each.path("message").asText()
                              + ")")
                  .toList(),
              fields.path("sourceVersions"),
              fields.at("/rollout/revision"));
    }
    return name;
  }
}
