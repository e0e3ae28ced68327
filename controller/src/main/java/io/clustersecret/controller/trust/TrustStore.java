package io.clustersecret.controller.trust;

import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Steering;
import io.clustersecret.common.time.Moment;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.OwnedSecrets;
import io.clustersecret.controller.queue.NotYet;
import io.clustersecret.controller.record.RecordStore;
import io.clustersecret.controller.record.Records;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The leader's {@link TrustRecord}s. Memory is read and changed under this object's lock, so that a
 * bundle and a leaf never decide past each other. No request is sent under it.
 */
final class TrustStore {
  private static final Duration AFTER_A_CONFLICT = Duration.ofMillis(100);

  /** {@code secretUid} is that of the Secret that holds it. */
  private record Saved(TrustRecord record, String secretUid, ResourceVersion version) {}

  /** One ClusterSecret's. */
  static final class Known {
    private final String uid;
    private volatile @Nullable Saved saved;
    TrustRecord record;

    /** Outcomes from before this say nothing of what the record lets out. */
    Moment changedAt = Moment.NEVER;

    /** Whether a new {@code tls.crt} was held back at its last planning. */
    boolean waits;

    /** Null until this leader has reported on it. */
    @Nullable DeliveryProgress delivery;

    private Known(String uid, TrustRecord record) {
      this.uid = uid;
      this.record = record;
    }

    boolean isStored() {
      return saved != null;
    }
  }

  private final OwnedSecrets index;
  private final Records records;
  private final Map<String, Known> byName = new ConcurrentHashMap<>();

  TrustStore(OwnedSecrets index, Records records) {
    this.index = index;
    this.records = records;
  }

  /** Null unless it is loaded. */
  @Nullable Known get(@Nullable CachedClusterSecret owner) {
    Known known = owner == null ? null : byName.get(owner.name());
    return owner != null && known != null && known.uid.equals(owner.edition().uid()) ? known : null;
  }

  /** It sends a request only the first time. */
  Known load(CachedClusterSecret owner) throws ApiFailure {
    Known known = get(owner);
    if (known != null) {
      return known;
    }
    RecordStore.WithCertificates stored = records.store().readCertificates(owner).orElse(null);
    String expedite = owner.edition().steering().identityOf(Steering.Order.Expedite);
    Known read =
        new Known(owner.edition().uid(), new TrustRecord(Anchors.NONE, Leaves.NONE, expedite, ""));
    if (stored != null && stored.certificates() != null) {
      read.record =
          TrustRecord.parse(stored.certificates())
              .orElseThrow(() -> unreadable(stored.entry().place()));
      read.saved = new Saved(read.record, stored.entry().uid(), stored.entry().version());
    }
    return byName.merge(
        owner.name(), read, (last, next) -> last.uid.equals(next.uid) ? last : next);
  }

  /** Stores what memory holds, unless that is stored. */
  void save(CachedClusterSecret owner, Known known) throws ApiFailure, NotYet {
    if (isSaved(known, index.of(owner.name()))) {
      return;
    }
    // The version is read first, so that of two writers the one with the older state fails.
    OwnedSecrets.Entry judged =
        records
            .store()
            .find(owner)
            .orElseThrow(() -> new ApiFailure(ApiFailure.Reason.NotFound, "it does not exist yet"));
    if (isSaved(known, Set.of(judged))) {
      return;
    }
    TrustRecord record;
    synchronized (this) {
      record = known.record;
    }
    OwnedSecrets.Entry written = write(judged, record.toJson());
    synchronized (this) {
      if (known.saved == null || written.version().isAfter(known.saved.version())) {
        known.saved = new Saved(record, written.uid(), written.version());
      }
    }
  }

  /**
   * Removes it from the record too, or its certificates would come back with the next {@code
   * retain}.
   */
  void clear(CachedClusterSecret owner) throws ApiFailure, NotYet {
    if (get(owner) != null
        || index.of(owner.name()).stream()
            .anyMatch(
                entry ->
                    entry.hasCertificates() && entry.ownerUid().equals(owner.edition().uid()))) {
      OwnedSecrets.Entry judged = records.store().find(owner).orElse(null);
      if (judged != null && judged.hasCertificates()) {
        write(judged, null);
      }
      forget(owner.name());
    }
  }

  void forget(String name) {
    byName.remove(name);
  }

  private synchronized boolean isSaved(Known known, Set<OwnedSecrets.Entry> secrets) {
    Saved saved = known.saved;
    return saved != null
        && saved.record().equals(known.record)
        && secrets.stream()
            .anyMatch(entry -> entry.uid().equals(saved.secretUid()) && entry.hasCertificates());
  }

  private OwnedSecrets.Entry write(OwnedSecrets.Entry judged, @Nullable String text)
      throws ApiFailure, NotYet {
    try {
      OwnedSecrets.Entry written = records.store().writeCertificates(judged, text);
      records.rewritten(judged.owner(), judged.version(), written.version());
      return written;
    } catch (ApiFailure e) {
      if (e.reason() == ApiFailure.Reason.Conflict) {
        throw NotYet.before(AFTER_A_CONFLICT);
      }
      throw e;
    }
  }

  private static ApiFailure unreadable(Place place) {
    return new ApiFailure(
        ApiFailure.Reason.Invalid,
        "the key certificates of "
            + place.inWords()
            + " is damaged; delete that Secret to go on without what it retained");
  }
}
