package io.clustersecret.controller.rollout;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Selection;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.rules.RolloutRules;
import io.clustersecret.common.text.Json;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.OwnedSecrets;
import io.clustersecret.controller.plan.Clearance;
import io.clustersecret.controller.plan.VersionedPlan;
import io.clustersecret.controller.queue.NotYet;
import io.clustersecret.controller.record.RecordStore;
import io.clustersecret.controller.record.Records;
import io.clustersecret.controller.revision.RevisionStore;
import io.clustersecret.controller.source.Bodies;
import io.clustersecret.controller.source.CopyBody;
import io.clustersecret.controller.trust.Trust;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads and saves a rollout: its part of the ClusterSecret's record, and its revisions. */
final class RolloutStore {
  private static final Logger LOG = LoggerFactory.getLogger(RolloutStore.class);

  /** What this leader has read or written for one ClusterSecret. */
  static final class Known {
    /** The record as we last saw it; null if it is missing, or must be read again. */
    private RecordStore.@Nullable WithRollout secret;

    /** What the rollout goes by. It differs from {@link #saved} until a takeover is saved. */
    private @Nullable RolloutRecord record;

    private @Nullable RolloutRecord saved;
    private boolean fromBackup;
    private boolean searched;

    /** The digest of the newest revision, if its data is not stored and this leader has seen it. */
    private @Nullable String unstored;

    /** By the revision's UID. They hold for one {@link #form} of the copies. */
    private final Map<String, Payload> payloads = new HashMap<>();

    /** Our last revision had this version until we marked it. The watch may still show that one. */
    private ResourceVersion beforeClaim = ResourceVersion.NONE;

    private List<Object> form = List.of();
    private String olderSelectionText = "";
    private @Nullable Selection olderSelection;

    void keepOnly(Set<String> revisionUids) {
      payloads.keySet().retainAll(revisionUids);
    }

    boolean hasJustMarked(OwnedSecrets.Entry revision) {
      return revision.version().equals(beforeClaim);
    }
  }

  private final Caches caches;
  private final Records records;
  private final Trust trust;
  private final RecordStore recordStore;
  private final RevisionStore revisions;
  private final Bodies bodies;
  private final Backups backups;

  RolloutStore(
      Caches caches, Records records, RevisionStore revisions, Trust trust, Bodies bodies) {
    this.caches = caches;
    this.bodies = bodies;
    this.records = records;
    this.trust = trust;
    recordStore = records.store();
    this.revisions = revisions;
    backups = new Backups(revisions);
  }

  /** It sends requests only for what has changed since the last call. */
  Observation.Stored load(CachedClusterSecret owner, VersionedPlan planned, Known known)
      throws ApiFailure, NotYet, UnreadableRecord {
    Payload wanted = RolloutStates.wantedBy(planned);
    Observation.Basis basis =
        new Observation.Basis(
            owner.edition().generation(),
            planned.sourceVersions(),
            planned.offer() != null && planned.offer().waits() != null);
    readRecord(owner, known);
    // A rollout without stages has only its history to lose, which is not worth a request to find.
    if (!known.searched
        && (hasStages(owner)
            || caches.records().of(owner.name()).stream()
                .anyMatch(OwnedSecrets.Entry::isRestored))) {
      if (known.record == null || !exists(owner, known.record.revisions().newest())) {
        takeOver(owner, known);
      }
      known.searched = true;
    }
    String type = wanted == null ? "" : wanted.content().type();
    List<Object> form = List.of(owner.edition().generation(), owner.edition().passedOn(), type);
    if (!form.equals(known.form)) {
      known.payloads.clear();
      known.form = form;
    }
    Map<Long, String> digests = new HashMap<>();
    for (RolloutRecord.Revision revision :
        known.record == null ? List.<RolloutRecord.Revision>of() : known.record.revisions().all()) {
      if (revision.hasData()) {
        payloadOf(owner, revision, type, known)
            .ifPresent(payload -> digests.put(revision.number(), payload.content().digest()));
      } else if (!basis.waits() && known.unstored != null) {
        digests.put(revision.number(), known.unstored);
      } else if (!basis.waits() && wanted != null && revision.basis().equals(basis.toString())) {
        known.unstored = wanted.content().digest();
        digests.put(revision.number(), known.unstored);
      }
    }
    RolloutRecord.Revision older = known.record == null ? null : known.record.revisions().older();
    long highest =
        caches.revisions().of(owner.name()).stream()
            .filter(entry -> entry.ownerUid().equals(owner.edition().uid()))
            .mapToLong(entry -> RevisionStore.numberOf(entry.place()))
            .max()
            .orElse(0);
    return new Observation.Stored(
        requireNonNull(owner.spec().revisionSpec()),
        basis,
        isRevoked(planned),
        known.record,
        known.fromBackup,
        digests,
        older == null || selectionOf(older, known) != null,
        highest,
        trust.objectionToUndo(owner, olderPayload(known)));
  }

  /** Call before saving a record that sends the copies back to the older revision. */
  void beforeUndo(CachedClusterSecret owner, Known known) throws ApiFailure, NotYet {
    trust.beforeUndo(owner, olderPayload(known));
  }

  boolean isSaved(RolloutRecord record, Known known) {
    return record.equals(known.saved);
  }

  /** The data of this record's newest revision; null if it is stored already, or is not to be. */
  @Nullable CopyBody bodyToStore(
      CachedClusterSecret owner, RolloutRecord decided, @Nullable Payload wanted)
      throws ApiFailure, NotYet {
    if (wanted == null || !hasStages(owner) || decided.revisions().newest().hasData()) {
      return null;
    }
    // Without a body the data has changed again, and a new plan is on its way.
    return bodies.find(owner, wanted, null).orElseThrow(() -> NotYet.before(Duration.ofSeconds(1)));
  }

  /**
   * Stores the data of a new revision, and then the record. Returns the record as it is stored.
   *
   * @param body from {@link #bodyToStore}
   */
  RolloutRecord save(
      CachedClusterSecret owner,
      RolloutRecord decided,
      @Nullable Payload wanted,
      @Nullable CopyBody body,
      Known known)
      throws ApiFailure {
    boolean begins = known.saved == null || known.saved.number() != decided.number();
    if (wanted == null || !hasStages(owner)) {
      // No copy waits for this record, so the loop goes by it even if it cannot be saved. An
      // eviction does wait.
      known.record =
          decided.with(decided.history(), known.saved == null ? List.of() : known.saved.rounds());
      known.unstored = wanted == null ? null : wanted.content().digest();
    }
    RecordStore.WithRollout secret = known.secret;
    if (secret == null) {
      throw new ApiFailure(ApiFailure.Reason.NotFound, "its record does not exist yet");
    }
    RolloutRecord record = decided;
    RolloutRecord.Revision newest = decided.revisions().newest();
    if (body != null) {
      OwnedSecrets.Entry created = revisions.create(owner, newest.number(), body);
      revisions.claim(owner, created);
      known.beforeClaim = created.version();
      known.payloads.put(created.uid(), body.payload());
      known.unstored = null;
      record =
          decided.with(
              decided
                  .revisions()
                  .withNewest(newest.storedAs(created.place().name(), created.uid())));
    }
    // If the write fails, it may have been carried out all the same.
    known.secret = null;
    known.secret = recordStore.writeRollout(secret.entry(), record.toJson());
    records.rewritten(owner.name(), secret.entry().version(), known.secret.entry().version());
    known.record = record;
    known.saved = record;
    known.fromBackup = false;
    if (begins) {
      LOG.info("ClusterSecret {}: revision {} begins", owner.name(), record.number());
    }
    return record;
  }

  /** What a saved record lets out. Every revision in it must have been loaded. */
  Clearance clearanceOf(RolloutRecord record, List<Stage> stages, Known known) {
    Map<Payload, Place> places = new HashMap<>();
    Function<RolloutRecord.Revision, Payload> payloadOf =
        revision -> requireNonNull(known.payloads.get(revision.uid()));
    record
        .revisions()
        .all()
        .forEach(
            revision ->
                places.put(payloadOf.apply(revision), revisions.placeOf(revision.secret())));
    RolloutRecord.Revision older = record.revisions().older();
    return new Clearance(
        record.supply(stages, payloadOf, older == null ? null : selectionOf(older, known)), places);
  }

  /** Drops the values of a rollout that is over from memory. */
  void forget(Known known) {
    if (known.record != null) {
      known
          .record
          .revisions()
          .all()
          .forEach(revision -> bodies.forgetStored(revisions.placeOf(revision.secret())));
    }
  }

  private static @Nullable Payload olderPayload(Known known) {
    RolloutRecord.Revision older =
        known.record == null || known.record.progress().undone() != null
            ? null
            : known.record.revisions().older();
    return older == null ? null : known.payloads.get(older.uid());
  }

  private void readRecord(CachedClusterSecret owner, Known known)
      throws ApiFailure, UnreadableRecord {
    RecordStore.WithRollout last = known.secret;
    if (last != null
        && caches.records().of(owner.name()).stream()
            .anyMatch(
                entry ->
                    entry.uid().equals(last.entry().uid())
                        && !entry.version().isAfter(last.entry().version()))) {
      return;
    }
    RolloutRecord lastSaved = known.saved;
    known.secret = null;
    RecordStore.WithRollout read = recordStore.readRollout(owner).orElse(null);
    // If someone has deleted the record, what we remember of it is saved again.
    known.saved = read == null || read.rollout() == null ? null : parse(read);
    if (known.saved != null && !known.saved.equals(lastSaved)) {
      known.unstored = null;
      known.record = known.saved;
      known.fromBackup = false;
    }
    known.secret = read;
  }

  /** Looks for the rollout of an earlier version, and then for one from a backup. */
  private void takeOver(CachedClusterSecret owner, Known known)
      throws ApiFailure, UnreadableRecord {
    RolloutRecord earlier = Format2.read(revisions.list(owner)).orElse(null);
    if (earlier != null) {
      known.record = earlier;
      return;
    }
    RecordStore.WithRollout restored =
        known.record != null ? null : recordStore.findRestored(owner.name()).orElse(null);
    if (restored == null) {
      return;
    }
    known.record = backups.adopt(owner, parse(restored));
    known.fromBackup = true;
  }

  /** Empty if the revision was deleted or edited. */
  private Optional<Payload> payloadOf(
      CachedClusterSecret owner, RolloutRecord.Revision revision, String type, Known known)
      throws ApiFailure, NotYet {
    Payload payload = known.payloads.get(revision.uid());
    if (payload == null) {
      payload = bodies.readStored(owner, revisions.placeOf(revision.secret()), type).orElse(null);
    }
    if (payload == null || !exists(owner, revision)) {
      known.payloads.remove(revision.uid());
      return Optional.empty();
    }
    known.payloads.put(revision.uid(), payload);
    return Optional.of(payload);
  }

  /** Asks the API server only if the watch does not show it. */
  private boolean exists(CachedClusterSecret owner, RolloutRecord.Revision revision)
      throws ApiFailure {
    return !revision.hasData()
        || caches.revisions().of(owner.name()).stream()
            .anyMatch(entry -> entry.uid().equals(revision.uid()))
        || revisions
            .find(revisions.placeOf(revision.secret()))
            .filter(entry -> entry.uid().equals(revision.uid()))
            .isPresent();
  }

  /**
   * Null if we do not understand all of it: an unknown field may narrow it, so ignoring that could
   * share the data.
   */
  private static @Nullable Selection selectionOf(RolloutRecord.Revision older, Known known) {
    String text = older.spec().selection();
    if (!text.equals(known.olderSelectionText)) {
      known.olderSelectionText = text;
      try {
        JsonNode fields = Json.MAPPER.readTree(text);
        known.olderSelection =
            RolloutRules.selectionOf(fields).equals(fields)
                ? RolloutRules.parseSelection(fields).orElse(null)
                : null;
      } catch (JsonProcessingException e) {
        known.olderSelection = null;
      }
    }
    return known.olderSelection;
  }

  static boolean hasStages(CachedClusterSecret owner) {
    return !requireNonNull(owner.outline()).stages().isEmpty();
  }

  private static boolean isRevoked(VersionedPlan planned) {
    return planned.plan().supply() instanceof Supply.Withheld withheld
        && withheld.revoked()
        && withheld.why().equals(planned.plan().standstill());
  }

  private static RolloutRecord parse(RecordStore.WithRollout secret) throws UnreadableRecord {
    return RolloutRecord.parse(requireNonNull(secret.rollout()))
        .orElseThrow(() -> new UnreadableRecord("the key rollout", secret.entry().place()));
  }
}
