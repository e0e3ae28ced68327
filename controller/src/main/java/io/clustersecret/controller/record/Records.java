package io.clustersecret.controller.record;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.copy.Digest;
import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.rules.Soundness;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.OwnedSecrets;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.source.Reading;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds back data that is worse than what the copies were last given, and records the data that
 * passes. The copies themselves are no measure, since tenants can edit them. Only a ClusterSecret's
 * planning job calls it, except for {@link #removed} and {@link #rewritten}.
 */
public final class Records {
  private static final Duration NEXT_ATTEMPT = Duration.ofSeconds(10);

  /** What this leader knows of one record. */
  private sealed interface State {
    String uid();
  }

  /** With this, a rotation needs a request only if a key, a grade or an expiry date changes. */
  private record Saved(String uid, ResourceVersion version, String digest) implements State {}

  /** The copies were given this data, and the record does not say so yet. */
  private record Unsaved(String uid, Soundness soundness) implements State {}

  private final Api api;
  private final OwnedSecrets index;
  private final RecordStore store;
  private final Map<String, State> states = new ConcurrentHashMap<>();
  private final Set<String> removed = ConcurrentHashMap.newKeySet();

  public Records(Api api, OwnedSecrets index, Metrics metrics) {
    this.api = api;
    this.index = index;
    this.store = new RecordStore(api, index, metrics);
  }

  /** For the rollout loop, which keeps its own part of the record. */
  public RecordStore store() {
    return store;
  }

  /**
   * We have written another part of the record, so it need not be read again for what was sound.
   */
  public void rewritten(String name, ResourceVersion before, ResourceVersion after) {
    states.computeIfPresent(
        name,
        (unused, last) ->
            last instanceof Saved saved && saved.version().equals(before)
                ? new Saved(saved.uid(), after, saved.digest())
                : last);
  }

  /** The watch has shown that a record under this name is gone. */
  public void removed(String name) {
    if (states.containsKey(name)) {
      removed.add(name);
    }
  }

  /**
   * Returns the reading, or its rejection. It fails if the record cannot be read. A record that
   * cannot be written holds up no data: the reading then has a warning, and is due again soon.
   *
   * @param exempt whether data may go out although it is worse than the last
   */
  public Reading judge(CachedClusterSecret owner, Reading reading, Predicate<Payload> exempt)
      throws ApiFailure {
    if (!(reading.result() instanceof Reading.Data data)) {
      return reading;
    }
    String uid = owner.edition().uid();
    boolean wasRemoved = removed.remove(owner.name());
    State state =
        states.computeIfPresent(
            owner.name(), (name, last) -> last.uid().equals(uid) && !wasRemoved ? last : null);
    if (state instanceof Saved saved
        && isCurrent(owner, saved)
        && saved.digest().equals(digest(data.assessment().soundness(null).toJson()))) {
      return reading;
    }
    RecordStore.Stored stored = store.read(owner).orElse(null);
    Soundness before = null;
    if (state instanceof Unsaved unsaved) {
      before = unsaved.soundness();
    } else if (stored != null) {
      states.put(owner.name(), new Saved(uid, stored.version(), digest(stored.sound())));
      before = Soundness.parse(stored.sound()).orElse(null);
      if (before == null) {
        return reading.rejected(unreadable(owner));
      }
    }
    List<Problem> losses = before == null ? List.of() : data.assessment().lossesSince(before);
    if (!losses.isEmpty() && !exempt.test(data.body().payload())) {
      return reading.rejected(Problem.summary(losses));
    }
    Soundness next = data.assessment().soundness(before);
    // A suspended ClusterSecret delivers nothing, so its data is recorded only for want of any
    // other.
    boolean isMeasure = before == null || !requireNonNull(owner.outline()).policies().suspend();
    // The garbage collector removes the record of a ClusterSecret whose deletion we have yet to
    // see.
    return isMeasure && (!wasRemoved || exists(owner))
        ? save(owner, stored, next, reading)
        : reading;
  }

  /** Deletes the records of deleted ClusterSecrets with this name. */
  public void sweep(String name, @Nullable CachedClusterSecret present) throws ApiFailure {
    if (present == null) {
      states.remove(name);
      removed.remove(name);
    }
    for (OwnedSecrets.Entry entry : index.leftovers(api, name, present)) {
      store.delete(entry.place(), entry.version());
    }
  }

  private Reading save(
      CachedClusterSecret owner,
      RecordStore.@Nullable Stored stored,
      Soundness next,
      Reading reading)
      throws ApiFailure {
    String uid = owner.edition().uid();
    String sound = next.toJson();
    try {
      RecordStore.Stored now =
          stored == null
              ? store.create(owner, sound)
              : stored.sound().equals(sound) ? stored : store.update(owner, stored, sound);
      states.put(owner.name(), new Saved(uid, now.version(), digest(sound)));
      return reading;
    } catch (ApiFailure e) {
      if (e.reason() == ApiFailure.Reason.Conflict
          || e.reason() == ApiFailure.Reason.AlreadyExists) {
        // The data was judged against a record that has changed since.
        states.computeIfPresent(
            owner.name(), (name, last) -> last instanceof Unsaved ? last : null);
        throw e;
      }
      states.put(owner.name(), new Unsaved(uid, next));
      return reading.warningOf(
          new Problem(
              "safeguards",
              "cannot write its record in the namespace "
                  + index.namespace()
                  + ", so a new leader could let bad data through: "
                  + e.getMessage()),
          NEXT_ATTEMPT);
    }
  }

  private boolean isCurrent(CachedClusterSecret owner, Saved saved) {
    return index.of(owner.name()).stream()
        .noneMatch(
            entry ->
                entry.ownerUid().equals(saved.uid()) && entry.version().isAfter(saved.version()));
  }

  private boolean exists(CachedClusterSecret owner) throws ApiFailure {
    return api.find(Request.get(Paths.clusterSecret(owner.name())).metadataOnly())
        .filter(object -> object.at("/metadata/uid").asText().equals(owner.edition().uid()))
        .isPresent();
  }

  private String unreadable(CachedClusterSecret owner) {
    return "cannot read the annotation "
        + Marks.SOUND
        + " of "
        + store.placeOf(owner).inWords()
        + ", which says what was sound; check the data, and delete that Secret to accept it";
  }

  private static String digest(String sound) {
    return Digest.ofMetadata(Map.of(), Map.of(Marks.SOUND, sound));
  }
}
