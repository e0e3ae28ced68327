package io.clustersecret.controller.copy;

import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.desire.CopySpec;
import io.clustersecret.common.desire.DesiredState;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.cache.ObjectIndex;
import io.clustersecret.controller.plan.PlanStore;
import io.clustersecret.controller.plan.VersionedPlan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds ClusterSecrets that wait for each other's old names, as after two {@code target.name}s are
 * swapped. None would ever give its old copy up, so each takes the next one's over in place.
 *
 * <p>The first takeover ends the ring, so the rest of it is remembered until it is carried out. A
 * new leader has no such memory, and then deletes the old copy and creates the new one.
 */
final class RenameRings {
  /** {@code heir} takes over the copy that {@code holder} has under this old name. */
  record Handover(ObjectName name, VersionedPlan holder, String heir) {}

  private final ObjectIndex objects;
  private final PlanStore plans;
  private final Map<String, List<Handover>> promised = new ConcurrentHashMap<>();

  RenameRings(ObjectIndex objects, PlanStore plans) {
    this.objects = objects;
    this.plans = plans;
  }

  /**
   * The ClusterSecret that may take over the holder's copy of this name; null if there is none. It
   * looks only at the asker's ring, or at the handovers that are already promised.
   */
  @Nullable String heirOf(NamespaceView namespace, ObjectName name, String holder, CopySpec asker) {
    if (holder.equals(asker.clusterSecret()) && name.equals(asker.target())) {
      return null;
    }
    return handovers(namespace, asker).stream()
        .filter(handover -> handover.name().equals(name) && handover.holder().name().equals(holder))
        .map(Handover::heir)
        .findFirst()
        .orElse(null);
  }

  /** The ring that this ClusterSecret is in, or what is left of one; usually nothing. */
  List<Handover> handovers(NamespaceView namespace, CopySpec asker) {
    List<Handover> ring = ringFrom(namespace, asker.clusterSecret());
    return !ring.isEmpty()
        ? ring
        : promised.getOrDefault(namespace.name(), List.of()).stream()
            .filter(handover -> stillHolds(namespace, handover))
            .toList();
  }

  /** Remembers the ring's handovers. Call it before a takeover, which breaks the ring. */
  void promise(NamespaceView namespace, List<Handover> handovers) {
    promised.merge(
        namespace.name(),
        handovers,
        (earlier, added) -> Stream.concat(earlier.stream(), added.stream()).distinct().toList());
  }

  /** Call when a pair has nothing left to do. Drops the handovers there that are over. */
  void tidy(String namespaceName, @Nullable KnownNamespace namespace) {
    promised.computeIfPresent(
        namespaceName,
        (name, handovers) -> {
          List<Handover> left =
              handovers.stream()
                  .filter(handover -> namespace != null && stillHolds(namespace.view(), handover))
                  .toList();
          return left.isEmpty() ? null : left;
        });
  }

  private List<Handover> ringFrom(NamespaceView namespace, String start) {
    List<Handover> ring = new ArrayList<>();
    Set<String> visited = new HashSet<>();
    for (String heir = start; visited.add(heir); ) {
      ObjectName name = wantedName(namespace, heir);
      String owner = name == null ? null : ownerOf(namespace, name);
      VersionedPlan holder = owner == null || owner.equals(heir) ? null : plans.current(owner);
      if (name == null || holder == null) {
        return List.of();
      }
      ring.add(new Handover(name, holder, heir));
      heir = holder.name();
      if (heir.equals(start)) {
        return ring;
      }
    }
    return List.of();
  }

  private boolean stillHolds(NamespaceView namespace, Handover handover) {
    String holder = handover.holder().name();
    VersionedPlan now = plans.current(holder);
    return now != null
        && Objects.equals(now.edition(), handover.holder().edition())
        && holder.equals(ownerOf(namespace, handover.name()))
        && wantedName(namespace, holder) != null
        && handover.name().equals(wantedName(namespace, handover.heir()));
  }

  /** Null unless the ClusterSecret is ready to write a copy there. */
  private @Nullable ObjectName wantedName(NamespaceView namespace, String clusterSecret) {
    VersionedPlan planned = plans.current(clusterSecret);
    return planned != null && planned.plan().desireIn(namespace) instanceof DesiredState.Present
        ? planned.plan().copySpec().target()
        : null;
  }

  /** Null unless the object is a copy that could be taken over. */
  private @Nullable String ownerOf(NamespaceView namespace, ObjectName name) {
    CachedObject copy = objects.get(name.in(namespace.name()));
    return copy == null || copy.marks().deleting() || copy.marks().otherController()
        ? null
        : copy.marks().owner();
  }
}
