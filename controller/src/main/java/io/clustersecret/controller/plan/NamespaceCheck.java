package io.clustersecret.controller.plan;

import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.time.Moment;
import io.clustersecret.controller.cache.KnownNamespace;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one list of namespaces proves about the cache.
 *
 * @param version the list's resourceVersion
 * @param named the namespaces that it asked for; null for all
 * @param lagging those that it showed in a newer version than the cache did, or did not show
 */
record NamespaceCheck(
    Moment askedAt,
    Moment answeredAt,
    ResourceVersion version,
    @Nullable Set<String> named,
    Map<String, Lag> lagging) {

  /**
   * @param version the one that the cache must reach
   * @param harmless whether the namespace admits the same copies in that version
   */
  record Lag(ResourceVersion version, boolean harmless) {}

  /** Compares a list with the cache as it arrives. Create it before the first request. */
  static final class Builder {
    private final Moment askedAt = Moment.now();
    private final Cache<KnownNamespace> cache;
    private final @Nullable Set<String> named;
    private final Set<String> unlisted;
    private final Map<String, Lag> lagging = new HashMap<>();

    Builder(Cache<KnownNamespace> cache, @Nullable Set<String> named) {
      this.cache = cache;
      this.named = named;
      unlisted =
          new HashSet<>(
              named == null ? cache.values().stream().map(KnownNamespace::name).toList() : named);
    }

    void add(NamespaceView listed) {
      unlisted.remove(listed.name());
      KnownNamespace cached = cache.get(listed.name());
      if (cached != null && listed.version().isAfter(cached.view().version())) {
        lagging.put(listed.name(), new Lag(listed.version(), isAlike(cached.view(), listed)));
      }
    }

    NamespaceCheck end(ResourceVersion version) {
      // A namespace that is gone may come back with other labels before the watch shows either.
      unlisted.forEach(name -> lagging.put(name, new Lag(version, false)));
      return new NamespaceCheck(askedAt, Moment.now(), version, named, Map.copyOf(lagging));
    }

    private static boolean isAlike(NamespaceView one, NamespaceView other) {
      return one.uid().equals(other.uid())
          && one.isTerminating() == other.isTerminating()
          && one.labels().equals(other.labels())
          && one.exclusions().equals(other.exclusions());
    }
  }

  /** For a cache that is known to be recent enough without a list of its own. */
  static NamespaceCheck waived() {
    Moment now = Moment.now();
    return new NamespaceCheck(now, now, ResourceVersion.NONE, null, Map.of());
  }

  /**
   * A state that the cache learnt of after the list, and that is older than the list, proves
   * nothing: the watch may still be catching up.
   */
  boolean covers(KnownNamespace namespace) {
    return namespace.view().version().isAfter(version) || compared(namespace);
  }

  /**
   * The moment after which the ClusterSecret must be read, to prove that it and this state of the
   * namespace were stored at the same time. Empty if the cache must catch up first.
   *
   * <p>If the namespace has not changed at all, that read may come before the list. Otherwise the
   * namespace could have been opted out during the read, and have opted in again only after an edit
   * excluded it.
   */
  Optional<Moment> confirmAfter(KnownNamespace namespace) {
    Lag lag = lagging.get(namespace.name());
    // Whether the namespace was as the cache shows it at some time between askedAt and answeredAt.
    boolean listedAlike = compared(namespace) && (lag == null || lag.harmless());
    if (lag != null && lag.version().isAfter(namespace.view().version())) {
      return listedAlike ? Optional.of(answeredAt) : Optional.empty();
    }
    // Later changes, such as our finalizer, would otherwise cost a read for each copy.
    boolean listSuffices = listedAlike && namespace.versionSeenAt().isAfter(answeredAt);
    return Optional.of(listSuffices ? answeredAt : namespace.versionSeenAt());
  }

  private boolean compared(KnownNamespace namespace) {
    return askedAt.isAfter(namespace.seenAt())
        && (named == null || named.contains(namespace.name()));
  }
}
