package io.clustersecret.controller.trust;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.pki.Certificate;
import io.clustersecret.controller.cache.Change;
import io.clustersecret.controller.cache.Definition;
import io.fabric8.kubernetes.api.model.Condition;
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
   * @param remark to be added to Ready's message; usually empty
   */
  public record Report(@Nullable List<ClusterSecretStatus.Retained> retained, String remark) {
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
        .flatMap(definition -> Stream.ofNullable(definition.meaning().trustedBy()))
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
      Definition definition,
      Plan plan,
      @Nullable Explanation waits,
      Supplier<Delivery> delivery,
      ClusterSecretStatus stored) {
    TrustStore.Known known = store.get(definition);
    if (known == null) {
      return definition.outline() == null || relations.takesPart(definition)
          ? new Report(stored.retained(), "")
          : Report.NONE;
    }
    Delivery now = delivery.get();
    synchronized (store) {
      note(definition, known, now);
      return new Report(
          retained(definition, known.record.anchors()), remark(definition, plan, waits, stored));
    }
  }

  /**
   * Replaces the record in memory. {@code replanOwner} is false for a caller that is planning it.
   */
  void change(Definition owner, TrustStore.Known known, TrustRecord next, boolean replanOwner) {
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
    Definition bundle = relations.bundleOf(owner);
    if (bundle != null && !next.leaves().equals(last.leaves())) {
      TrustStore.Known theirs = store.get(bundle);
      if (theirs != null && !theirs.record.anchors().retained().isEmpty()) {
        replan.accept(bundle.name());
      }
      recheck.accept(bundle.name());
    }
  }

  private void note(Definition definition, TrustStore.Known known, Delivery now) {
    Delivery last = known.delivery;
    known.delivery = now;
    TrustRecord record = known.record;
    if (now.asOf().isAfter(known.changedAt)) {
      change(
          definition,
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
      replan.accept(definition.name());
    }
    if (last == null || !Objects.equals(last.obstacle(), now.obstacle())) {
      relations.leavesOf(definition.name()).stream()
          .filter(this::waits)
          .forEach(leaf -> recheck.accept(leaf.name()));
    }
  }

  private void tellLeaves(String bundle) {
    for (Definition leaf : relations.leavesOf(bundle)) {
      if (waits(leaf)) {
        replan.accept(leaf.name());
      }
      recheck.accept(leaf.name());
    }
  }

  private boolean waits(Definition leaf) {
    TrustStore.Known known = store.get(leaf);
    synchronized (store) {
      return known != null && known.waits;
    }
  }

  private @Nullable List<ClusterSecretStatus.Retained> retained(
      Definition definition, Anchors anchors) {
    if (definition.outline() == null) {
      return definition.status().retained();
    }
    Map<Certificate, List<String>> needs =
        relations.needs(definition.name(), anchors, serverClock.instant());
    List<ClusterSecretStatus.Retained> retained =
        anchors.retained().stream()
            .map(
                each -> {
                  List<String> names = needs.get(each);
                  return new ClusterSecretStatus.Retained(
                      each.inWords(),
                      anchors
                          .until(each, definition.meaning().bundles())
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

  private String remark(
      Definition definition, Plan plan, @Nullable Explanation why, ClusterSecretStatus stored) {
    if (definition.meaning().trustedBy() == null || definition.outline() == null) {
      return "";
    }
    String flaw = relations.flawOfBundle(definition);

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
    TrustStore.Known bundle = store.get(relations.bundleOf(definition));
    if (bundle == null || bundle.delivery == null) {
      // A new leader keeps what the last one said, until it knows better.
      String said = stored.readyCondition().map(Condition::getMessage).orElse("");
      return said.startsWith(why.message() + "; in ") ? said.substring(why.message().length()) : "";
    }
    String obstacle = bundle.delivery.obstacle();
    return obstacle == null ? "" : "; in " + definition.meaning().trustedBy() + ", " + obstacle;
  }
}
