package io.clustersecret.controller.trust;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.pki.Certificate;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Change;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hears how far data has got, tells those whom a change concerns, and says what status should show
 * of a rollover.
 */
public final class TrustReports {
  private static final int MOST_RETAINED = 50;
  private static final int MOST_NAMES = 10;

  /**
   * What status shows.
   *
   * @param retained null if there is none
   * @param remark to be added to Ready's message; usually empty. Null while a new leader has yet to
   *     learn what holds up the bundle
   */
  public record Report(
      @Nullable List<ClusterSecretStatus.Retained> retained, @Nullable String remark) {
    public static final Report NONE = new Report(null, "");
  }

  private final TrustStore store;
  private final Relations relations;
  private final InstantSource serverClock;
  private volatile Consumer<String> replan = name -> {};
  private volatile Consumer<String> recheck = name -> {};

  TrustReports(TrustStore store, Relations relations, InstantSource serverClock) {
    this.store = store;
    this.relations = relations;
    this.serverClock = serverClock;
  }

  /** {@code rechecks} hears of one whose rollout and status may have changed. Neither may block. */
  public void reportTo(Consumer<String> replans, Consumer<String> rechecks) {
    replan = replans;
    recheck = rechecks;
  }

  /** Call when a ClusterSecret is created or deleted, or has a new edition. */
  public void edited(Change.OfClusterSecret change) {
    Stream.of(change.before(), change.after())
        .flatMap(Stream::ofNullable)
        .flatMap(cached -> Stream.ofNullable(cached.spec().trustedBy()))
        .distinct()
        .forEach(
            bundle -> {
              replan.accept(bundle);
              recheck.accept(bundle);
            });
    tellLeaves(change.name());
  }

  /** {@code delivery} is asked only of a ClusterSecret that takes part. */
  public Report report(
      CachedClusterSecret cached,
      Plan plan,
      @Nullable Explanation waits,
      Supplier<DeliveryProgress> delivery,
      ClusterSecretStatus stored) {
    TrustStore.Known known = store.get(cached);
    if (known == null) {
      return cached.outline() == null || relations.takesPart(cached)
          ? new Report(stored.retained(), "")
          : Report.NONE;
    }
    DeliveryProgress now = delivery.get();
    synchronized (store) {
      note(cached, known, now);
      return new Report(retained(cached, known.record.anchors()), remark(cached, plan, waits));
    }
  }

  /**
   * Replaces the record in memory. {@code replanOwner} is false for a caller that is planning it.
   */
  void change(
      CachedClusterSecret owner, TrustStore.Known known, TrustRecord next, boolean replanOwner) {
    TrustRecord last = known.record;
    if (next.equals(last)) {
      return;
    }
    known.record = next;
    // What was kept only for an undo goes with the next planning.
    if (replanOwner || (last.anchors().undone() && !next.anchors().undone())) {
      replan.accept(owner.name());
    }
    if (!next.anchors().equals(last.anchors())) {
      tellLeaves(owner.name());
    }
    CachedClusterSecret bundle = relations.bundleOf(owner);
    if (bundle != null && !next.leaves().equals(last.leaves())) {
      TrustStore.Known theirs = store.get(bundle);
      if (theirs != null && !theirs.record.anchors().retained().isEmpty()) {
        replan.accept(bundle.name());
      }
      recheck.accept(bundle.name());
    }
  }

  private void note(CachedClusterSecret cached, TrustStore.Known known, DeliveryProgress now) {
    DeliveryProgress last = known.delivery;
    known.delivery = now;
    TrustRecord record = known.record;
    if (now.asOf().isAfter(known.changedAt)) {
      change(
          cached,
          known,
          record.with(
              now.obstacle() == null
                  ? record.anchors().delivering(now.certificates().anchors())
                  : record.anchors(),
              now.replaced()
                  ? record.leaves().delivering(now.certificates().chain())
                  : record.leaves()),
          true);
    }
    if (!now.inStages()
        && (last == null || last.inStages())
        && !record.anchors().retained().isEmpty()) {
      replan.accept(cached.name());
    }
    if (last == null || !Objects.equals(last.obstacle(), now.obstacle())) {
      relations.leavesOf(cached.name()).stream()
          .filter(this::waits)
          .forEach(leaf -> recheck.accept(leaf.name()));
    }
  }

  private void tellLeaves(String bundle) {
    for (CachedClusterSecret leaf : relations.leavesOf(bundle)) {
      if (waits(leaf)) {
        replan.accept(leaf.name());
      }
      recheck.accept(leaf.name());
    }
  }

  private boolean waits(CachedClusterSecret leaf) {
    TrustStore.Known known = store.get(leaf);
    synchronized (store) {
      return known != null && known.waits;
    }
  }

  private @Nullable List<ClusterSecretStatus.Retained> retained(
      CachedClusterSecret cached, Anchors anchors) {
    if (cached.outline() == null) {
      return cached.status().retained();
    }
    Map<Certificate, List<String>> needs =
        relations.needs(cached.name(), anchors, serverClock.instant());
    List<ClusterSecretStatus.Retained> retained =
        anchors.retained().stream()
            .map(
                each -> {
                  List<String> names = needs.get(each);
                  return new ClusterSecretStatus.Retained(
                      each.inWords(),
                      anchors
                          .until(each, cached.spec().bundles())
                          .truncatedTo(ChronoUnit.SECONDS)
                          .toString(),
                      names == null ? null : names.stream().limit(MOST_NAMES).toList());
                })
            .sorted(
                Comparator.comparing(ClusterSecretStatus.Retained::until)
                    .thenComparing(ClusterSecretStatus.Retained::certificate))
            .limit(MOST_RETAINED)
            .toList();
    return retained.isEmpty() ? null : retained;
  }

  private @Nullable String remark(
      CachedClusterSecret cached, Plan plan, @Nullable Explanation why) {
    if (cached.spec().trustedBy() == null || cached.outline() == null) {
      return "";
    }
    String flaw = relations.flawOfBundle(cached);

    if (why == null) {
      boolean noLeaf =
          plan.supply() instanceof Supply.Available available
              && available.payload().certificates().chain() != null
              && requireNonNull(available.payload().certificates().chain())
                  .certificates()
                  .isEmpty();
      String warning =
          noLeaf
              ? "safeguards.trustedBy does nothing, since the data has no tls.crt that can be read"
              : flaw;
      return warning == null || plan.standstill() != null ? "" : "; warning: " + warning;
    }
    if (flaw != null) {
      return "";
    }
    TrustStore.Known bundle = store.get(relations.bundleOf(cached));
    if (bundle == null || bundle.delivery == null) {
      return null;
    }
    String obstacle = bundle.delivery.obstacle();
    return obstacle == null ? "" : "; in " + cached.spec().trustedBy() + ", " + obstacle;
  }
}
