package io.clustersecret.controller.source;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.clustersecret.common.computed.BundleContext;
import io.clustersecret.common.copy.DataAge;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.model.Section;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.pki.Certificate;
import io.clustersecret.common.rules.Bundles;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Composition;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.rules.SecretRules;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.rules.Syntax;
import io.clustersecret.common.rules.WantedData;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Edition;
import io.clustersecret.controller.cache.MemoryUse;
import io.clustersecret.controller.queue.ByteBudget;
import io.clustersecret.controller.queue.NotYet;
import io.clustersecret.controller.remote.Remotes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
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

  /** Parsing and encoding hold a Secret's worth of data this many times over. */
  private static final int WORKING_COPIES = 5;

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
      share.growTo(need(manifestBytes), manifestBytes);
      Sources sources = new Sources(name, share, manifestBytes);
      Instant now;
      WantedData wanted;
      try {
        remotes.awaitWatches(name, cached.sources());
        // Remote sources come first, because a job that must wait for one drops all it has read.
        for (Source source :
            clusterSecret.sources().stream()
                .sorted(Comparator.comparing(each -> !each.place().isRemote()))
                .toList()) {
          sources.read(source);
        }
        if (sources.unreachable != null) {
          return sources.withoutData(clusterSecret, sources.unreachable);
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
      Sources stored = new Sources(cached.name(), share, manifestBytes);
      try {
        stored.read(new Source("", place, null, Map.of(), Source.Need.OBJECT));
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
        (key, last) -> need(held) > 0 && caches.clusterSecrets().get(name) != null ? held : null);
  }

  /** Waits for room before the request, since a reply that finds none has to be read again. */
  private ByteBudget.Share reserve(CachedClusterSecret cached) throws NotYet {
    long last = lastHeld.getOrDefault(cached.name(), 0L);
    return budget.take(need(Math.max(cached.spec().manifestBytes(), last)));
  }

  private static long need(long held) {
    return held <= ByteBudget.FREE_BYTES
        ? 0
        : held + WORKING_COPIES * Math.min(held, SecretRules.MAX_BYTES);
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
    return new Reading.NoData(requireNonNull(composition.lack()), composition.lacksASource());
  }

  /** The sources that one job has read so far. */
  private final class Sources {
    final Map<Place, SecretData> found = new HashMap<>();
    final Map<Place, ResourceVersion> versions = new HashMap<>();
    final Map<Place, DataAge> ages = new HashMap<>();
    final Set<String> types = new HashSet<>();
    final List<Problem> ownCopies = new ArrayList<>();
    long held;
    Remotes.@Nullable Failed unreachable;

    private final String reader;
    private final ByteBudget.Share share;
    private @Nullable NotYet noRoom;

    Sources(String reader, ByteBudget.Share share, long held) {
      this.reader = reader;
      this.share = share;
      this.held = held;
    }

    void read(Source source) throws ApiFailure, NotYet {
      Place place = source.place();
      if (found.containsKey(place) || (place.isRemote() && unreachable != null)) {
        return;
      }
      Map<String, byte[]> values = new HashMap<>();
      Api.Reader<JsonNode> parser = json -> readObject(place.kind(), json, values);
      Optional<JsonNode> metadata =
          place.isRemote() ? readRemote(place, parser) : readLocal(place, parser);
      if (noRoom != null) {
        throw noRoom;
      }
      if (metadata.isPresent()) {
        found.put(place, new SecretData(values));
        versions.put(place, ResourceVersion.ofMetadata(metadata.get()));
        ages.put(place, DataAge.ofSource(metadata.get()));
        // In another cluster, a ClusterSecret of our name is another ClusterSecret.
        if (!place.isRemote() && reader.equals(Marks.ownerOf(place.kind(), metadata.get()))) {
          ownCopies.add(ClusterSecretParser.ownCopy(source));
        }
      }
    }

    Map<Place, DataAge> agesFor(ClusterSecret clusterSecret) {
      ages.keySet()
          .removeIf(
              place ->
                  clusterSecret.rollout() == null
                      || place.isRemote()
                      || !place.objectName().equals(clusterSecret.target().objectName()));
      return Map.copyOf(ages);
    }

    /** Reports a source that cannot be reached. It never counts as missing, even if optional. */
    Reading withoutData(ClusterSecret clusterSecret, Remotes.Failed failure) {
      Explanation why = new Explanation(ReadyReason.SourceUnreachable, failure.why());
      return new Reading(
          clusterSecret.sources(),
          versions,
          Map.of(),
          ownCopies,
          new Reading.NoData(why, false),
          failure.retryAfter());
    }

    /** Templates can produce far more than they read, so the share grows before encoding. */
    WantedData compose(ClusterSecret clusterSecret, BundleContext context) throws NotYet {
      WantedData wanted = WantedData.of(clusterSecret, found, types, context);
      if (wanted.composition() instanceof Composition.Complete complete
          && complete.data().size() > held) {
        held = complete.data().size();
        share.growTo(need(held), held);
      }
      return wanted;
    }

    private Optional<JsonNode> readLocal(Place place, Api.Reader<JsonNode> parser)
        throws ApiFailure {
      try {
        return api.find(Request.get(Paths.of(place)), parser);
      } catch (ApiFailure e) {
        throw e.isLackOfRights() && settings.scope().isConfined()
            ? e.adding(
                "run helm upgrade to make the Role in the namespace "
                    + place.namespace()
                    + " again")
            : e;
      }
    }

    private Optional<JsonNode> readRemote(Place place, Api.Reader<JsonNode> parser)
        throws ApiFailure, NotYet {
      Remotes.Answer answer = remotes.read(reader, place, parser);
      if (answer instanceof Remotes.Read read) {
        return read.metadata();
      }
      unreachable = (Remotes.Failed) answer;
      return Optional.empty();
    }

    /** Puts the object's data into {@code values}, and returns its metadata. */
    private JsonNode readObject(Kind kind, JsonParser json, Map<String, byte[]> values)
        throws IOException {
      JsonNode metadata = MissingNode.getInstance();
      String type = "";
      for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
        json.nextToken();
        Section section = kind.section(field);
        if (field.equals("metadata")) {
          metadata = Api.TREE.read(json);
        } else if (field.equals("type") && json.hasToken(JsonToken.VALUE_STRING)) {
          type = json.getText();
        } else if (section != null && json.isExpectedStartObjectToken()) {
          for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
            // Keys go into our requests unescaped, and another cluster could send anything.
            if (Syntax.DATA_KEY.objection("", key).isPresent()) {
              throw new ApiFailure(
                  ApiFailure.Reason.ServerError,
                  "the reply has a key that no " + kind + " can have");
            }
            json.nextToken();
            ByteArrayOutputStream value = new ByteArrayOutputStream();
            section.read(json, value);
            hold(key, value.toByteArray(), values);
          }
        } else {
          json.skipChildren();
        }
      }
      types.add(type);
      return metadata;
    }

    /**
     * Keeps a value if the budget has room. It counts the bytes either way, so that the next
     * attempt reserves enough for the whole source.
     */
    private void hold(String key, byte[] value, Map<String, byte[]> values) {
      // A key takes memory in each map that it passes through.
      held += value.length + key.length() + 2L * MemoryUse.ENTRY_BYTES;
      if (noRoom == null) {
        try {
          share.growTo(need(held), held);
          values.put(key, value);
        } catch (NotYet wait) {
          noRoom = wait;
        }
      }
    }
  }
}
