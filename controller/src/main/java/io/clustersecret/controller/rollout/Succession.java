package io.clustersecret.controller.rollout;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.model.Steering;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.WatchState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides when a new revision begins, and which earlier ones are kept. No I/O. */
final class Succession {
  private static final int ALL_STAGES = Integer.MAX_VALUE;

  private final Observation seen;
  private final Observation.Stored stored;
  private final String wanted;

  Succession(Observation seen, Observation.Stored stored, String wanted) {
    this.seen = seen;
    this.stored = stored;
    this.wanted = wanted;
  }

  /**
   * A record whose newest revision has the wanted data. Empty if that must wait until more is
   * known.
   */
  Optional<RolloutRecord> next() {
    RolloutRecord last = stored.record();
    boolean unchanged =
        last != null && wanted.equals(digestOf(last.revisions().newest())) && !isRetried(last);
    if (seen.policy().stages().isEmpty()) {
      long number =
          unchanged
              ? requireNonNull(last).number()
              : fresh(last == null ? stored.highest() : last.number()).number();
      return Optional.of(withoutData(number, stored.spec(), stored.basis().toString()));
    }
    if ((!unchanged || stored.fromBackup()) && !knowsWhatIsOutThere()) {
      return Optional.empty();
    }
    if (last == null) {
      return Optional.of(withoutOlder(RolloutRecord.Revisions.only(fresh(stored.highest()))));
    }
    RolloutRecord kept = StageGate.undoIfAsked(last.with(usable(last)), seen);
    if (!unchanged) {
      return Optional.of(after(kept));
    }
    RolloutRecord.Revision newest = kept.revisions().newest();
    RolloutRecord.Revision present =
        new RolloutRecord.Revision(
            newest.number(), newest.secret(), newest.uid(), stored.spec(), "");
    // Nothing may bring back a leaked value, so the revisions that hold one go.
    return Optional.of(
        seen.steering().wasGiven(Steering.Order.Expedite, newest.number())
                && kept.progress().undone() == null
            ? new RolloutRecord(
                RolloutRecord.Revisions.only(present), kept.progress().finishing(), kept.excused())
            : kept.with(kept.revisions().withNewest(present)));
  }

  /** A revision that goes everywhere at once, and whose data is not stored. */
  static RolloutRecord withoutData(
      long number, CachedClusterSecret.RevisionSpec spec, String basis) {
    return new RolloutRecord(
        RolloutRecord.Revisions.only(new RolloutRecord.Revision(number, "", "", spec, basis)),
        RolloutRecord.Progress.BEGUN.finishing(),
        RolloutRecord.Excused.NONE);
  }

  private boolean isRetried(RolloutRecord last) {
    return seen.steering().wasGiven(Steering.Order.Retry, last.number())
        && (!last.progress().reachedEveryone()
            || seen.steering().revision(Steering.Order.Undo) == last.number());
  }

  /** The copies show where to start, and the Pods show what was failing before. */
  private boolean knowsWhatIsOutThere() {
    return seen.copies().surveyed()
        && seen.copies()
            .all()
            .noneMatch(
                copy ->
                    copy.state() == Observation.Copy.State.PENDING
                        && copy.holds(Observation.Copy.UNREAD))
        && (seen.consumers().watch() != WatchState.LISTING || heldDigests().isEmpty());
  }

  /**
   * The revisions without those that are lost, were made for another shape, or are held by nobody.
   */
  private RolloutRecord.Revisions usable(RolloutRecord last) {
    RolloutRecord.Revisions revisions = last.revisions();
    if (!hasPresentShape(revisions.newest())) {
      return RolloutRecord.Revisions.only(revisions.newest());
    }
    boolean newestLost = digestOf(revisions.newest()) == null;
    boolean otherLost =
        revisions.all().stream()
            .anyMatch(each -> !each.equals(revisions.newest()) && digestOf(each) == null);
    // Otherwise a namespace that holds a revision which we lack would be "repaired" to the older
    // one.
    if (otherLost
        || ((stored.fromBackup() || (newestLost && last.progress().undone() == null))
            && someCopyIsUnknown())) {
      return revisions.losingOlder();
    }
    int open = last.progress().openStages(seen.policy().stages());
    // A write that is under way may yet leave a namespace with a revision that nobody holds now.
    boolean inDoubt =
        !seen.copies().surveyed()
            || seen.copies()
                .all()
                .anyMatch(
                    copy ->
                        copy.stage() >= open
                            && (copy.state() == Observation.Copy.State.PENDING
                                || copy.holds(Observation.Copy.UNREAD)));
    if (inDoubt || revisions.between().isEmpty()) {
      return revisions;
    }
    Set<String> held = heldDigests();
    return revisions.withBetween(
        revisions.between().stream().filter(each -> held.contains(digestOf(each))).toList());
  }

  private RolloutRecord after(RolloutRecord last) {
    RolloutRecord.Revisions before = last.revisions();
    RolloutRecord.Progress progress = last.progress();
    RolloutRecord.Revision fresh = fresh(last.number());
    boolean lost = before.newest().hasData() && digestOf(before.newest()) == null;
    boolean usable =
        before.newest().hasData()
            && !lost
            && hasPresentShape(before.newest())
            && !(stored.fromBackup() && someCopyIsUnknown());
    if (progress.reachedEveryone()) {
      return usable
          ? new RolloutRecord(
              new RolloutRecord.Revisions(fresh, before.newest(), List.of(), 0),
              RolloutRecord.Progress.BEGUN,
              RolloutRecord.Excused.NONE)
          : withoutOlder(
              new RolloutRecord.Revisions(fresh, null, List.of(), lost ? last.number() : 0));
    }
    List<RolloutRecord.Revision> between = new ArrayList<>(before.between());
    if (usable
        && progress.undone() == null
        && before.older() != null
        && !wanted.equals(digestOf(before.newest()))) {
      between.add(before.newest());
    }
    int reached = progress.finished() ? ALL_STAGES : progress.passed().size() + 1;
    RolloutRecord next =
        new RolloutRecord(
            before.withNewest(fresh).withBetween(between),
            RolloutRecord.Progress.BEGUN,
            new RolloutRecord.Excused(
                last.excused().names(), Math.max(reached, last.excused().taintedStages())));
    return lost && progress.undone() != null && !isRetried(last)
        ? next.undoing(
            "since it may be the undone revision "
                + last.number()
                + ", which was deleted or edited")
        : next;
  }

  /** With no older revision to trust, only data that no copy contradicts goes everywhere. */
  private RolloutRecord withoutOlder(RolloutRecord.Revisions revisions) {
    return heldDigests().stream().allMatch(wanted::equals)
        ? new RolloutRecord(
            RolloutRecord.Revisions.only(revisions.newest()),
            RolloutRecord.Progress.BEGUN.finishing(),
            RolloutRecord.Excused.NONE)
        : new RolloutRecord(revisions, RolloutRecord.Progress.BEGUN, RolloutRecord.Excused.NONE);
  }

  /**
   * Skips a number that an annotation names already, or that leftover would steer the new revision.
   */
  private RolloutRecord.Revision fresh(long last) {
    long number = last + 1;
    while (seen.steering().names(number)) {
      number++;
    }
    return new RolloutRecord.Revision(number, "", "", stored.spec(), "");
  }

  private boolean someCopyIsUnknown() {
    return heldDigests().stream()
        .anyMatch(digest -> !digest.equals(wanted) && !stored.digests().containsValue(digest));
  }

  private Set<String> heldDigests() {
    return seen.copies()
        .all()
        .filter(copy -> copy.state() != Observation.Copy.State.SOURCE)
        .flatMap(copy -> Stream.ofNullable(copy.digest()))
        .collect(Collectors.toSet());
  }

  private boolean hasPresentShape(RolloutRecord.Revision revision) {
    return revision.spec().shape().equals(stored.spec().shape());
  }

  private @Nullable String digestOf(RolloutRecord.Revision revision) {
    return stored.digests().get(revision.number());
  }
}
