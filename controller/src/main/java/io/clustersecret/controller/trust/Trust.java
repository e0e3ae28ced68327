package io.clustersecret.controller.trust;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.computed.BundleContext;
import io.clustersecret.common.desire.HeldCertificates;
import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.Steering;
import io.clustersecret.common.pki.Certificate;
import io.clustersecret.common.pki.Chain;
import io.clustersecret.common.time.Moment;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.queue.NotYet;
import io.clustersecret.controller.record.Records;
import io.clustersecret.controller.source.Reading;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Orders a CA's rollover. The planner asks it what a bundle retains and whether a leaf may go out,
 * the rollout loop whether an undo is safe, and the reporter tells it what was delivered. Each
 * answer is stored before a copy follows it.
 */
public final class Trust {
  private static final Logger LOG = LoggerFactory.getLogger(Trust.class);
  private static final Duration SOON = Duration.ofMillis(100);
  private static final Duration NEXT_ATTEMPT = Duration.ofSeconds(10);

  /**
   * What one planning job goes by.
   *
   * @param kept as for {@link BundleContext#retained}; null for a ClusterSecret that takes no part
   * @param expedited whether there is an order to expedite that has yet to be acted on
   * @param leavesRead false if a certificate may be kept only because a leaf's record could not be
   *     read
   */
  public record Retention(
      @Nullable Map<String, Set<Certificate>> kept,
      boolean expedited,
      boolean leavesRead,
      Instant now) {}

  private final Api api;
  private final ExistingCertificates existing;
  private final TrustStore store;
  private final Relations relations;
  private final TrustReports reports;

  public Trust(Api api, Caches caches, Records records) {
    this.api = api;
    existing = new ExistingCertificates(api, caches);
    store = new TrustStore(caches.records(), records);
    relations = new Relations(caches, store);
    reports = new TrustReports(store, relations, api.serverClock());
  }

  public TrustReports reports() {
    return reports;
  }

  /** Call before reading the sources. {@code last} is the plan so far. */
  public Retention retentionOf(CachedClusterSecret cached, @Nullable Plan last) throws ApiFailure {
    if (!relations.takesPart(cached)) {
      return new Retention(null, false, true, Instant.EPOCH);
    }
    TrustStore.Known known = store.load(cached);
    boolean leavesRead = loadLeaves(cached, known, anchors -> !anchors.retained().isEmpty());
    Instant now = api.serverClock().instant();
    if (last != null
        && cached.spec().retains()
        && last.supply() instanceof Supply.Available given) {
      beginWith(cached, known, given.payload(), now);
    }
    String order = cached.edition().steering().identityOf(Steering.Order.Expedite);
    synchronized (store) {
      boolean expedited = !order.isEmpty() && !order.equals(known.record.expediteSeen());
      return new Retention(
          expedited ? Map.of() : toKeep(cached, known, now), expedited, leavesRead, now);
    }
  }

  /** Returns the reading, or its wait for trust. Data that it lets pass is recorded. */
  public Reading judge(CachedClusterSecret cached, Retention retention, Reading reading)
      throws ApiFailure, NotYet {
    Outline outline = requireNonNull(cached.outline());
    boolean goesOut = reading.result() instanceof Reading.Data && !outline.policies().suspend();
    if (retention.kept() == null) {
      if (goesOut) {
        store.clear(cached);
      }
      return reading;
    }
    TrustStore.Known known = store.load(cached);
    Reading judged = goesOut ? decide(cached, known, retention, reading) : reading;
    if (!goesOut && retention.expedited()) {
      spendOrder(cached, known);
    }
    if (reading.result() instanceof Reading.Data || known.isStored()) {
      store.save(cached, known);
    }
    Instant now = retention.now();
    boolean leavesRead = loadLeaves(cached, known, anchors -> !anchors.retained().isEmpty());
    return judged
        .holdingUntil(nextLapse(cached, known, now), now)
        .holdingUntil(leavesRead && retention.leavesRead() ? null : now.plus(NEXT_ATTEMPT), now);
  }

  /** Why an undo to this data is refused; null if it is not. */
  public @Nullable String objectionToUndo(CachedClusterSecret cached, @Nullable Payload older)
      throws ApiFailure {
    if (older == null || !relations.takesPart(cached)) {
      return null;
    }
    TrustStore.Known known = store.load(cached);
    loadQuietly(relations.bundleOf(cached));
    loadLeaves(
        cached, known, anchors -> !older.certificates().anchors().containsAll(anchors.all()));
    synchronized (store) {
      return relations.objectionToUndo(
          cached, known.record, older.certificates(), api.serverClock().instant());
    }
  }

  /**
   * Records that the copies are about to go back. It postpones the job if that has become unsafe.
   */
  public void beforeUndo(CachedClusterSecret cached, @Nullable Payload older)
      throws ApiFailure, NotYet {
    TrustStore.Known known = store.get(cached);
    if (older == null || known == null) {
      return;
    }
    HeldCertificates held = older.certificates();
    synchronized (store) {
      TrustRecord last = known.record;
      if (relations.objectionToUndo(cached, last, held, api.serverClock().instant()) != null) {
        throw NotYet.before(SOON);
      }
      known.changedAt = Moment.now();
      reports.change(
          cached,
          known,
          last.with(last.anchors().undoing(held.anchors()), last.leaves().undoing(held.chain())),
          true);
    }
    store.save(cached, known);
  }

  /**
   * Whether this plan's data is what an order to expedite has let out, so that its revision is
   * expedited too.
   */
  public boolean isExpedited(CachedClusterSecret cached, Map<String, String> sourceVersions) {
    TrustStore.Known known = store.get(cached);
    if (known == null) {
      return false;
    }
    synchronized (store) {
      return known.record.expeditedBasis().equals(basis(cached, sourceVersions));
    }
  }

  public void forget(String name) {
    store.forget(name);
  }

  private Reading decide(
      CachedClusterSecret cached, TrustStore.Known known, Retention retention, Reading reading)
      throws ApiFailure, NotYet {
    Reading.Data data = (Reading.Data) reading.result();
    Payload payload = data.body().payload();
    Chain wanted = payload.certificates().chain();
    Instant now = retention.now();
    Leaves found = wanted == null ? Leaves.NONE : leavesBefore(cached, known, payload, wanted, now);
    boolean bundleRead =
        wanted == null || wanted.equals(found.newest()) || loadQuietly(relations.bundleOf(cached));
    synchronized (store) {
      Map<String, Set<Certificate>> kept = requireNonNull(retention.kept());
      if (!retention.expedited() && !kept.equals(toKeep(cached, known, now))) {
        // A leaf came to need a certificate while the sources were being read.
        throw NotYet.before(SOON);
      }
      TrustRecord last = known.record;
      Leaves leaves = wanted == null || last.leaves().chains().isEmpty() ? found : last.leaves();
      Chain present = leaves.present();
      if (wanted != null
          && present != null
          && !retention.expedited()
          && !wanted.equals(leaves.newest())) {
        LeafGate gate = relations.gateOf(cached, now);
        Optional<String> objection = gate.objection(wanted, present);
        if (objection.isPresent()) {
          reports.change(cached, known, last.with(last.anchors(), leaves), false);
          known.waits = true;
          Explanation why = new Explanation(ReadyReason.WaitingForTrust, objection.get());
          // Under stages the stored revisions go on, so that they can still be approved or undone.
          return (requireNonNull(cached.outline()).stages().isEmpty()
                  ? reading.withheld(why)
                  : reading.waiting(why))
              .holdingUntil(
                  bundleRead ? gate.nextLook(wanted, present) : now.plus(NEXT_ATTEMPT), now);
        }
      }
      known.waits = false;
      TrustRecord next =
          last.with(
              last.anchors().after(cached.spec().bundles(), data.bundleInputs(), kept, now),
              wanted == null ? leaves : leaves.accepting(wanted, now));
      if (!next.offersSameAs(last)) {
        known.changedAt = Moment.now();
      }
      if (retention.expedited() || !next.offersSameAs(last)) {
        next =
            new TrustRecord(
                next.anchors(),
                next.leaves(),
                retention.expedited()
                    ? cached.edition().steering().identityOf(Steering.Order.Expedite)
                    : last.expediteSeen(),
                retention.expedited() ? basis(cached, reading.versionsAsText()) : "");
      }
      reports.change(cached, known, next, false);
      return reading;
    }
  }

  /**
   * An order to expedite that finds no data ends here, or it would skip the next rollover's steps.
   */
  private void spendOrder(CachedClusterSecret cached, TrustStore.Known known) {
    synchronized (store) {
      known.record =
          new TrustRecord(
              known.record.anchors(),
              known.record.leaves(),
              cached.edition().steering().identityOf(Steering.Order.Expedite),
              "");
    }
  }

  /** A bundle that has just got {@code retain} begins with what its copies hold. */
  private void beginWith(
      CachedClusterSecret cached, TrustStore.Known known, Payload given, Instant now)
      throws ApiFailure {
    synchronized (store) {
      if (!known.record.anchors().equals(Anchors.NONE)) {
        return;
      }
    }
    Anchors held = existing.anchors(cached, given, now);
    synchronized (store) {
      reports.change(cached, known, known.record.with(held, known.record.leaves()), false);
    }
  }

  private Leaves leavesBefore(
      CachedClusterSecret cached,
      TrustStore.Known known,
      Payload payload,
      Chain wanted,
      Instant now)
      throws ApiFailure {
    synchronized (store) {
      if (!known.record.leaves().chains().isEmpty()) {
        return known.record.leaves();
      }
    }
    return existing.leaves(requireNonNull(cached.outline()), payload, wanted, now);
  }

  private Map<String, Set<Certificate>> toKeep(
      CachedClusterSecret cached, TrustStore.Known known, Instant now) {
    Anchors anchors = known.record.anchors();
    // Otherwise a later stage would go from the old root to the new one with no time of both.
    boolean inStages =
        !requireNonNull(cached.outline()).stages().isEmpty()
            && (known.delivery == null || known.delivery.inStages());
    Set<Certificate> needed = relations.needs(cached.name(), anchors, now).keySet();
    return anchors.toKeep(cached.spec().bundles(), each -> inStages || needed.contains(each), now);
  }

  /** When time alone may drop a retained certificate; null if it cannot. */
  private @Nullable Instant nextLapse(
      CachedClusterSecret cached, TrustStore.Known known, Instant now) {
    synchronized (store) {
      Anchors anchors = known.record.anchors();
      return anchors.retained().stream()
          .flatMap(
              each ->
                  Stream.concat(anchors.ends(each, cached.spec().bundles()), Stream.of(each.end())))
          .filter(now::isBefore)
          .min(Comparator.naturalOrder())
          .orElse(null);
    }
  }

  /** Returns false if a record that is needed could not be read. */
  private boolean loadLeaves(
      CachedClusterSecret bundle, TrustStore.Known known, Predicate<Anchors> areNeeded) {
    synchronized (store) {
      if (!areNeeded.test(known.record.anchors())) {
        return true;
      }
    }
    boolean all = true;
    for (CachedClusterSecret leaf : relations.leavesOf(bundle.name())) {
      all &= loadQuietly(leaf);
    }
    return all;
  }

  /** Another's record that cannot be read vouches for nothing, and its own status tells of that. */
  private boolean loadQuietly(@Nullable CachedClusterSecret other) {
    try {
      if (other != null) {
        store.load(other);
      }
      return true;
    } catch (ApiFailure e) {
      LOG.debug("Cannot read a record of certificates: {}", e.getMessage());
      return false;
    }
  }

  private static String basis(CachedClusterSecret cached, Map<String, String> sourceVersions) {
    return cached.edition().generation() + " " + new TreeMap<>(sourceVersions);
  }
}
