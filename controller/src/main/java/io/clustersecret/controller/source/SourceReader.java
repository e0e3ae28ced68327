package io.clustersecret.controller.source;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.computed.BundleContext;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.pki.Certificate;
import io.clustersecret.common.rules.Bundles;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Composition;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.rules.SourcesSize;
import io.clustersecret.common.rules.WantedData;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Edition;
import io.clustersecret.controller.queue.ByteBudget;
import io.clustersecret.controller.queue.NotYet;
import io.clustersecret.controller.remote.Remotes;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads and composes a ClusterSecret's data. Large values take a share of a budget while they are
 * in memory, and a job that finds no room drops what it has read and waits.
 */
public final class SourceReader {
  private static final int BUDGET_BYTES = 20 << 20;

  private static final Duration SLOW_READ = Duration.ofSeconds(3);
  private static final Duration UNTIL_WATCH_CATCHES_UP = Duration.ofSeconds(1);

  private final Api api;
  private final Remotes remotes;
  private final Caches caches;
  private final Settings settings;
  private final ByteBudget budget;

  /**
   * The bytes that each large ClusterSecret needed at its last read. The next read reserves that
   * much before it starts.
   */
  private final Map<String, Long> lastHeld = new ConcurrentHashMap<>();

  public SourceReader(
      Api api, Remotes remotes, Caches caches, Settings settings, InstantSource clock) {
    this.api = api;
    this.remotes = remotes;
    this.caches = caches;
    this.settings = settings;
    this.budget = new ByteBudget(BUDGET_BYTES, SLOW_READ, clock);
  }

  /**
   * Reads the sources of a ClusterSecret, which must be valid.
   *
   * @param retained as in {@link BundleContext}; null if the caller keeps no track of the bundles'
   *     inputs
   */
  public Reading read(CachedClusterSecret cached, @Nullable Map<String, Set<Certificate>> retained)
      throws ApiFailure, NotYet {
    String name = cached.name();
    long manifestBytes = cached.spec().manifestBytes();
    try (ByteBudget.Share share = reserve(cached)) {
      ClusterSecret clusterSecret = manifest(cached);
      share.growTo(JobSources.need(manifestBytes), manifestBytes);
      SourcesSize size = new SourcesSize();
      JobSources sources = new JobSources(api, settings, name, share, manifestBytes, size);
      Instant now;
      WantedData wanted;
      try {
        // Remote sources come first, because a job that must wait for one drops all it has read.
        if (cached.sources().stream().anyMatch(Place::isRemote)) {
          remotes.awaitWatches(name, cached.sources());
          sources.readRemote(remotes, clusterSecret.sources());
        }
        for (Source source : clusterSecret.sources()) {
          if (!source.place().isRemote()) {
            sources.readLocal(source);
          }
        }
        if (sources.unreachable != null) {
          // It never counts as missing, even if it is optional.
          Explanation why =
              new Explanation(ReadyReason.SourceUnreachable, sources.unreachable.why());
          return sources.withoutData(
              clusterSecret, new Reading.NoData(why, false), sources.unreachable.retryAfter());
        }
        if (size.isTooLarge()) {
          return sources.withoutData(
              clusterSecret,
              noData(Composition.ofTooLarge(clusterSecret, sources.found.keySet())),
              null);
        }
        now = api.serverClock().instant();
        wanted =
            sources.compose(
                clusterSecret, new BundleContext(now, retained == null ? Map.of() : retained));
      } finally {
        remember(name, sources.held);
      }
      Instant changesAt = wanted.changesAt();
      return new Reading(
          clusterSecret.sources(),
          sources.versions,
          sources.agesFor(clusterSecret),
          sources.ownCopies,
          resultOf(
              clusterSecret,
              wanted,
              () ->
                  retained == null ? Map.of() : Bundles.inputs(clusterSecret, sources.found, now)),
          changesAt == null ? null : Duration.between(now, changesAt));
    }
  }

  /**
   * The body of a copy with a stored revision's data and this edition's metadata. Empty if the
   * revision's Secret is gone.
   */
  Optional<CopyBody> readStored(CachedClusterSecret cached, Place place, String sourceType)
      throws ApiFailure, NotYet {
    long manifestBytes = cached.spec().manifestBytes();
    try (ByteBudget.Share share = reserve(cached)) {
      ClusterSecret clusterSecret = manifest(cached);
      JobSources stored = new JobSources(api, settings, cached.name(), share, manifestBytes, null);
      try {
        stored.readLocal(new Source("", place, null, Map.of(), Source.Need.OBJECT));
      } catch (NotYet noRoom) {
        remember(cached.name(), Math.max(stored.held, lastHeld.getOrDefault(cached.name(), 0L)));
        throw noRoom;
      }
      return Optional.ofNullable(stored.found.get(place))
          .map(values -> new CopyBody(clusterSecret, values, sourceType));
    }
  }

  public void forget(String name) {
    lastHeld.remove(name);
  }

  private void remember(String name, long held) {
    lastHeld.compute(
        name,
        (key, last) ->
            JobSources.need(held) > 0 && caches.clusterSecrets().get(name) != null ? held : null);
  }

  /** Waits for room before the request, since a reply that finds none has to be read again. */
  private ByteBudget.Share reserve(CachedClusterSecret cached) throws NotYet {
    long last = lastHeld.getOrDefault(cached.name(), 0L);
    return budget.take(JobSources.need(Math.max(cached.spec().manifestBytes(), last)));
  }

  private ClusterSecret manifest(CachedClusterSecret cached) throws ApiFailure, NotYet {
    ClusterSecret manifest = caches.manifestOf(cached);
    if (manifest != null) {
      return manifest;
    }
    ClusterSecret stored =
        api.find(Request.get(Paths.clusterSecret(cached.name())))
            .filter(object -> Edition.of(object, settings).equals(cached.edition()))
            .map(object -> ClusterSecretParser.parse(object, settings).valid())
            .orElseThrow(() -> NotYet.before(UNTIL_WATCH_CATCHES_UP).forItsGroup());
    caches.keep(cached.edition(), stored);
    return stored;
  }

  private static Reading.Result resultOf(
      ClusterSecret clusterSecret,
      WantedData wanted,
      Supplier<Map<String, Set<Certificate>>> bundleInputs) {
    Composition composition = wanted.composition();
    if (composition instanceof Composition.Complete complete) {
      return new Reading.Data(
          new CopyBody(clusterSecret, complete.data(), wanted.sourceType()),
          requireNonNull(wanted.assessment()),
          complete.skipped(),
          bundleInputs.get(),
          null);
    }
    return noData(composition);
  }

  private static Reading.NoData noData(Composition composition) {
    return new Reading.NoData(requireNonNull(composition.lack()), composition.lacksASource());
  }
}
