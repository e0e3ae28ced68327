package io.clustersecret.controller.cache;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.consumer.PodView;
import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.kube.Store;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.time.Moment;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The Pods that use the copies of a ClusterSecret with {@code rollout}. Other Pods take no memory.
 */
public final class Pods {
  private final Map<ObjectName, Moment> followedSince = new ConcurrentHashMap<>();
  private final Map<ObjectName, Map<String, PodView>> byUse = new ConcurrentHashMap<>();
  private final Map<String, ResourceVersion> reachedByPart = new ConcurrentHashMap<>();
  private final Cache<PodView> views;

  Pods(InstantSource serverClock, Consumer<Change> listener) {
    views =
        new Cache<>(
            (pod, last) -> PodView.of(pod, usesOf(pod), last, serverClock.instant()),
            (key, before, after) ->
                listener.accept(new Change.OfConsumer(index(key, before, after))));
  }

  public List<PodView> using(ObjectName name) {
    return List.copyOf(byUse.getOrDefault(name, Map.of()).values());
  }

  /** Whether the watch of this part has delivered every change up to that version. */
  public boolean hasReached(String part, ResourceVersion version) {
    return !version.isAfter(reachedByPart.getOrDefault(part, ResourceVersion.NONE));
  }

  /** For the informer of one namespace, or of all. */
  public Store part(String part) {
    Store store = views.part(part);
    return new Store() {
      private boolean listing;

      @Override
      public void beginList() {
        listing = true;
        store.beginList();
      }

      @Override
      public void put(JsonNode pod) {
        if (usesOf(pod).isEmpty()) {
          store.remove(pod);
        } else {
          store.put(pod);
        }
        reach(ResourceVersion.of(pod));
      }

      @Override
      public void remove(JsonNode pod) {
        store.remove(pod);
        reach(ResourceVersion.of(pod));
      }

      @Override
      public void endList(ResourceVersion version) {
        store.endList(version);
        listing = false;
        reach(version);
      }

      private void reach(ResourceVersion version) {
        // A list is not in the order of versions.
        if (!listing) {
          reachedByPart.put(part, version);
        }
      }
    };
  }

  /** Keeps the users of this name from now on. */
  void follow(ObjectName name) {
    followedSince.computeIfAbsent(name, unused -> Moment.now());
  }

  void unfollow(ObjectName name) {
    followedSince.remove(name);
  }

  Moment followedSince(ObjectName name) {
    return followedSince.getOrDefault(name, Moment.now());
  }

  private List<ObjectName> usesOf(JsonNode pod) {
    return PodView.usesOf(pod, followedSince::containsKey);
  }

  /** Returns the names that either view uses. A reader never misses a Pod that both views have. */
  private Set<ObjectName> index(String key, @Nullable PodView before, @Nullable PodView after) {
    Set<ObjectName> names = new HashSet<>();
    Stream.of(before, after)
        .filter(Objects::nonNull)
        .forEach(pod -> names.addAll(pod.uses().keySet()));
    for (ObjectName name : names) {
      byUse.compute(
          name,
          (unused, known) -> {
            Map<String, PodView> users = known == null ? new ConcurrentHashMap<>() : known;
            users.compute(
                key,
                (same, last) -> after != null && after.uses().containsKey(name) ? after : null);
            return users.isEmpty() ? null : users;
          });
    }
    return names;
  }
}
