package io.clustersecret.controller.plan;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.kube.FreshLists;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.time.Moment;
import io.clustersecret.common.time.Signal;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.queue.NotYet;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Confirms, before data is written, that the cache shows the namespace as it was when that data was
 * read, or later.
 *
 * <p>Each watch lags on its own, so the controller can see a rotation before it sees that a
 * namespace opted out or lost its label just before. One check serves a whole plan. It lists the
 * ClusterSecret's namespaces by name, unless they are many. Such ClusterSecrets share a list of
 * all.
 */
public final class NamespaceChecks {
  /** In one request, whose URL must stay short. */
  private static final int MOST_NAMED = 100;

  /**
   * For a label selector, the API server reads every namespace. Reading this many costs it more
   * than one request for a single namespace does.
   */
  private static final int WORTH_A_REQUEST = 100;

  private static final int FIRST_PAGE = 500;

  /** The key of the list of all namespaces. No ClusterSecret has this name. */
  private static final String ALL = "";

  /** The wait before the next list, after one that failed. */
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

  private final Api api;
  private final Cache<KnownNamespace> cache;
  private final FreshLists lists;
  private final Function<String, List<String>> involved;
  private final InstantSource clock;
  private final Map<String, NamespaceCheck> checks = new HashMap<>();
  private final Map<String, Signal> beingListed = new HashMap<>();
  private final Map<String, Instant> pausedUntil = new HashMap<>();

  /** {@code involved} gives the namespaces in which a ClusterSecret has or wants a copy. */
  public NamespaceChecks(
      Api api,
      Cache<KnownNamespace> cache,
      FreshLists lists,
      Function<String, List<String>> involved,
      InstantSource clock) {
    this.api = api;
    this.cache = cache;
    this.lists = lists;
    this.involved = involved;
    this.clock = clock;
  }

  /**
   * Returns only if this plan's data may go to the namespace as the caller saw it. The caller must
   * confirm the ClusterSecret after the moment that this returns.
   */
  public Moment require(VersionedPlan planned, KnownNamespace namespace) throws ApiFailure, NotYet {
    NamespaceCheck check = usableCheck(planned, namespace);
    if (check == null) {
      // A head start finds its namespaces one by one, and asking for a single one is cheap.
      Set<String> wanted =
          new HashSet<>(
              planned.plan().isProvisional() ? List.of() : involved.apply(planned.name()));
      wanted.add(namespace.name());
      check = list(planned.name(), wanted);
    }
    KnownNamespace now = cache.get(namespace.name());
    if (now == null || !now.seenAt().equals(namespace.seenAt())) {
      // It changed during the list, and must be decided again.
      throw NotYet.before(Duration.ZERO);
    }
    Optional<Moment> confirmAfter = check.confirmAfter(now);
    if (confirmAfter.isEmpty()) {
      throw untilCacheCatchesUp(check);
    }
    return confirmAfter.get();
  }

  /** Checks for a new plan before the workers ask. */
  void readAhead(String name) {
    Set<String> wanted = Set.copyOf(involved.apply(name));
    try {
      if (!wanted.isEmpty()) {
        list(name, wanted);
      }
    } catch (ApiFailure | NotYet later) {
      // A worker sends the list, and reports its failure.
    }
  }

  /**
   * Lets the plans made so far pass, since the cache holds a list that is newer than their data.
   */
  synchronized void waive(String name) {
    checks.put(name, NamespaceCheck.waived());
  }

  synchronized void forget(String name) {
    checks.remove(name);
    pausedUntil.remove(name);
  }

  /** Asks for a relist, because a watch that has stalled would not bring the change. */
  private NotYet untilCacheCatchesUp(NamespaceCheck check) {
    Optional<Signal> relist = lists.requestListAfter(check.answeredAt());
    if (relist.isPresent()) {
      return NotYet.before(relist.get(), PAUSE);
    }
    // The cache is newer than the check and still differs, as after a restore of etcd.
    synchronized (this) {
      checks.values().remove(check);
    }
    return NotYet.before(PAUSE);
  }

  private synchronized @Nullable NamespaceCheck usableCheck(
      VersionedPlan planned, KnownNamespace namespace) {
    return Stream.of(checks.get(planned.name()), checks.get(ALL))
        .filter(
            check ->
                check != null
                    && check.askedAt().isAfter(planned.madeAt())
                    && check.covers(namespace))
        .findFirst()
        .orElse(null);
  }

  private NamespaceCheck list(String name, Set<String> wanted) throws ApiFailure, NotYet {
    boolean all = wanted.size() > Math.max(MOST_NAMED, mostOneByOne());
    String key = all ? ALL : name;
    Signal ours = begin(key);
    NamespaceCheck check = null;
    try {
      check = send(all ? null : Set.copyOf(wanted));
      return check;
    } finally {
      end(key, check);
      ours.fire();
    }
  }

  private synchronized Signal begin(String key) throws NotYet {
    Duration pause =
        Duration.between(clock.instant(), pausedUntil.getOrDefault(key, clock.instant()));
    if (pause.toMillis() > 0) {
      // Only the job that sent the list has failed, so that one lost request fails no whole
      // rollout.
      throw NotYet.before(pause).forItsGroup();
    }
    Signal ours = new Signal();
    Signal other = beingListed.putIfAbsent(key, ours);
    if (other != null) {
      throw NotYet.before(other, LONGEST_WAIT).forItsGroup();
    }
    return ours;
  }

  /** {@code check} is null if the list failed. */
  private synchronized void end(String key, @Nullable NamespaceCheck check) {
    beingListed.remove(key);
    if (check == null) {
      pausedUntil.put(key, clock.instant().plus(PAUSE));
    } else {
      pausedUntil.remove(key);
      checks.put(key, check);
    }
  }

  private NamespaceCheck send(@Nullable Set<String> named) throws ApiFailure {
    NamespaceCheck.Builder check = new NamespaceCheck.Builder(cache, named);
    ResourceVersion version = ResourceVersion.NONE;
    for (Request request : requestsFor(named)) {
      String at =
          api.list(request, FIRST_PAGE, Api.TREE, object -> check.add(NamespaceView.of(object)));
      version = version.orLater(new ResourceVersion(Long.parseLong(at)));
    }
    return check.end(version);
  }

  private int mostOneByOne() {
    return Math.max(1, cache.values().size() / WORTH_A_REQUEST);
  }

  private List<Request> requestsFor(@Nullable Set<String> named) {
    Request all = Request.get(Paths.NAMESPACES).metadataList();
    if (named == null) {
      return List.of(all);
    }
    List<String> names = named.stream().sorted().toList();
    return names.size() <= mostOneByOne()
        ? names.stream().map(name -> all.with("fieldSelector", "metadata.name=" + name)).toList()
        : List.of(
            all.with(
                "labelSelector",
                "kubernetes.io/metadata.name in (" + String.join(",", names) + ")"));
  }
}
