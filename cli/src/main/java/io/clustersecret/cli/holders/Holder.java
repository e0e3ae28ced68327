package io.clustersecret.cli.holders;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.consumer.PodAge;
import io.clustersecret.common.consumer.Uses;
import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One copy, and who uses it.
 *
 * @param duplicate whether someone made it from a copy, so that nothing updates it
 * @param changedAt null if it has no such mark
 * @param users by kind and name, such as {@code Deployment/web}
 */
record Holder(
    Place place,
    boolean duplicate,
    Instant since,
    @Nullable ChangeTime changedAt,
    SortedMap<String, User> users) {
  /** The names of a workload's Pods that use the copy. */
  record User(List<String> pods, List<String> stalePods) {}

  /** Null if the object with this metadata does not have the ClusterSecret's marks. */
  static @Nullable Holder of(String clusterSecret, Kind kind, JsonNode metadata, Instant now) {
    boolean duplicate = clusterSecret.equals(Marks.duplicateOf(kind, metadata));
    if (!duplicate && !clusterSecret.equals(Marks.ownerOf(kind, metadata))) {
      return null;
    }
    ChangeTime change =
        ChangeTime.parse(metadata.path("annotations").path(Marks.CHANGED_AT).asText());
    return new Holder(
        Place.of(kind, metadata),
        duplicate,
        Instant.parse(metadata.path("creationTimestamp").asText()),
        ChangeTime.unlessFuture(change, now),
        new TreeMap<>());
  }

  /** Records a workload that uses the copy, so that it is listed even if it has no Pods. */
  void notice(Workload workload) {
    if (workload.uses().contains(place.objectName())) {
      user(workload.kind() + "/" + workload.name());
    }
  }

  void noticePod(JsonNode pod) {
    JsonNode spec = pod.path("spec");
    boolean pulls =
        place.kind() == Kind.SECRET
            && spec.path("imagePullSecrets").findValuesAsText("name").contains(place.name());
    if (PodAge.hasEnded(pod) || !(pulls || Uses.ofPod(spec).contains(place.objectName()))) {
      return;
    }
    String name = pod.at("/metadata/name").asText();
    User user = user(ownerOf(pod.path("metadata")));
    user.pods().add(name);
    PodAge age = changedAt == null ? null : PodAge.of(pod, place.objectName(), changedAt);
    if (age != null && !age.onlyWaitedFor(since)) {
      user.stalePods().add(name);
    }
  }

  private User user(String name) {
    return users.computeIfAbsent(name, unused -> new User(new ArrayList<>(), new ArrayList<>()));
  }

  /**
   * The Pod's workload, such as {@code Deployment/web}. A Deployment is recognized by its
   * ReplicaSet's name, which is its own name and the hash of the Pod template.
   */
  private static String ownerOf(JsonNode pod) {
    String hash = "-" + pod.at("/labels/pod-template-hash").asText();
    for (JsonNode owner : pod.path("ownerReferences")) {
      if (owner.path("controller").asBoolean()) {
        String kind = owner.path("kind").asText();
        String name = owner.path("name").asText();
        return kind.equals("ReplicaSet") && name.endsWith(hash)
            ? "Deployment/" + name.substring(0, name.length() - hash.length())
            : kind + "/" + name;
      }
    }
    return "Pod/" + pod.path("name").asText();
  }
}
