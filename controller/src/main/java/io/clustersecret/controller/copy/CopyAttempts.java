package io.clustersecret.controller.copy;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.copy.Content;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.text.Json;
import io.clustersecret.controller.cache.MemoryUse;
import io.clustersecret.controller.cache.SizedCache;
import io.clustersecret.controller.outcome.CopyKey;
import io.clustersecret.controller.plan.VersionedPlan;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Remembers, for each copy key, what its next attempt must know of the last. A key with no work
 * left has no entry.
 */
final class CopyAttempts {
  private static final int INHERITED_BYTES = 4 << 20;

  /** The content that we sent, and what was stored after a mutating webhook changed it. */
  record Alteration(Content sent, @Nullable Content stored) {}

  private record Inheritance(Place place, JsonNode metadata) {}

  private record Deleted(Place place, CachedObject copy) {}

  private final Map<CopyKey, Deleted> deleted = new ConcurrentHashMap<>();
  private final Map<CopyKey, Explanation> failures = new ConcurrentHashMap<>();
  private final Map<CopyKey, Place> doubts = new ConcurrentHashMap<>();
  private final Map<CopyKey, Alteration> alterations = new ConcurrentHashMap<>();
  private final Map<CopyKey, VersionedPlan> foundFree = new ConcurrentHashMap<>();
  private final SizedCache<CopyKey, Inheritance> inheritances = new SizedCache<>(INHERITED_BYTES);

  @Nullable Explanation failure(CopyKey key) {
    return failures.get(key);
  }

  void failed(CopyKey key, Explanation why) {
    failures.put(key, why);
  }

  void forgetFailure(CopyKey key) {
    failures.remove(key);
  }

  /** Where a write is under way, or may have been carried out though no reply said so. */
  @Nullable Place doubt(CopyKey key) {
    return doubts.get(key);
  }

  void beginDoubt(CopyKey key, Place place) {
    doubts.put(key, place);
  }

  void endDoubt(CopyKey key) {
    doubts.remove(key);
  }

  @Nullable Alteration alteration(CopyKey key) {
    return alterations.get(key);
  }

  void altered(CopyKey key, Alteration alteration) {
    alterations.put(key, alteration);
  }

  /** Whether a read under this edition found no object there. The watch would show a later one. */
  boolean wasFoundFree(CopyKey key, VersionedPlan planned) {
    VersionedPlan then = foundFree.get(key);
    return then != null && Objects.equals(then.edition(), planned.edition());
  }

  void foundFree(CopyKey key, VersionedPlan planned) {
    foundFree.put(key, planned);
  }

  /** The copy that stood here until it was deleted; null if we know of none. */
  @Nullable CachedObject deletedCopy(CopyKey key, Place place) {
    Deleted last = deleted.get(key);
    return last != null && last.place().equals(place) ? last.copy() : null;
  }

  void deleted(CopyKey key, Place place, CachedObject copy) {
    deleted.put(key, new Deleted(place, copy));
  }

  void forgetDeletedCopy(CopyKey key) {
    deleted.remove(key);
  }

  /** What others had added to the copy that we deleted here in order to create it again. */
  JsonNode inheritance(CopyKey key, Place place) {
    Inheritance kept = inheritances.get(key);
    return kept != null && kept.place().equals(place) ? kept.metadata() : Json.object();
  }

  void keepInheritance(CopyKey key, Place place, JsonNode metadata) {
    if (metadata.isEmpty()) {
      inheritances.remove(key);
      return;
    }
    long entries = metadata.valueStream().mapToLong(JsonNode::size).sum();
    long bytes = Json.bytes(metadata).length + MemoryUse.ENTRY_BYTES * (entries + 4);
    inheritances.put(key, new Inheritance(place, metadata), bytes);
  }

  /** Forgets a key that needs no request. Others' metadata stays if the copy may yet be created. */
  void finished(CopyKey key, boolean mayYetCreate) {
    failures.remove(key);
    alterations.remove(key);
    foundFree.remove(key);
    if (!mayYetCreate) {
      deleted.remove(key);
      inheritances.remove(key);
    }
  }
}
