package io.clustersecret.cli.holders;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.consumer.Freshness;
import io.clustersecret.common.consumer.Owner;
import io.clustersecret.common.consumer.PodGroup;
import io.clustersecret.common.consumer.PodView;
import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.copy.DataAge;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Place;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One copy or source, and who uses it.
 *
 * @param clusterSecret the one whose marks it has; null for a source with none
 * @param duplicate whether someone made it from a copy, so that nothing updates it
 * @param pods those that use it or pull images with it
 */
record Holder(
    Place place,
    @Nullable String clusterSecret,
    boolean duplicate,
    DataAge age,
    List<PodView> pods) {
  /** The names of one owner's Pods that use the copy. */
  record User(List<String> pods, List<String> stalePods) {}

  static Holder of(Kind kind, JsonNode metadata) {
    String duplicated = Marks.duplicateOf(kind, metadata);
    String clusterSecret = duplicated != null ? duplicated : Marks.ownerOf(kind, metadata);
    return new Holder(
        Place.of(kind, metadata),
        clusterSecret,
        duplicated != null,
        clusterSecret == null ? DataAge.ofSource(metadata) : DataAge.ofCopy(metadata),
        new ArrayList<>(0));
  }

  void notice(JsonNode pod, Instant now) {
    boolean pulls =
        place.kind() == Kind.SECRET
            && !PodView.hasEnded(pod)
            && pod.at("/spec/imagePullSecrets").findValuesAsText("name").contains(place.name());
    List<ObjectName> used = PodView.usesOf(pod, place.objectName()::equals);
    if (pulls || !used.isEmpty()) {
      pods.add(PodView.of(pod, used, null, now));
    }
  }

  /** By top owner, such as {@code Deployment/web}. {@code workloads} are those of its namespace. */
  SortedMap<String, User> users(Map<Owner, Workload> workloads, Instant now) {
    ObjectName copy = place.objectName();
    List<Workload> templates =
        workloads.values().stream().filter(workload -> workload.uses().contains(copy)).toList();
    SortedMap<String, User> users = new TreeMap<>();
    for (PodGroup group :
        PodGroup.of(pods, templates, (namespace, owner) -> workloads.get(owner))) {
      User user =
          users.computeIfAbsent(
              group.topOwner().toString(),
              unused -> new User(new ArrayList<>(), new ArrayList<>()));
      for (PodView pod : group.pods()) {
        user.pods().add(pod.name());
        if (pod.uses().containsKey(copy)
            && Freshness.of(pod, group.workload(), copy, age, now) != Freshness.CURRENT) {
          user.stalePods().add(pod.name());
        }
      }
    }
    return users;
  }
}
