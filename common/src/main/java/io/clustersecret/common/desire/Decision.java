package io.clustersecret.common.desire;

import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.copy.Content;
import io.clustersecret.common.copy.ObjectMarks;
import io.clustersecret.common.model.ConflictPolicy;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Kind;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.SkipReason;
import io.clustersecret.common.text.Text;
import org.jspecify.annotations.Nullable;

/** Decides what to do about one place, from what is wanted in its namespace and what is there. */
public final class Decision {
  private static final Action SYNCED = new Action.Synced();
  private static final String REPLACE = "delete it, or set conflictPolicy: Replace";

  private Decision() {}

  /** The place is either that of the wanted copy, or that of a copy under an earlier name. */
  public static Action decide(DesiredState desire, PlaceFacts facts) {
    CopySpec copySpec = facts.copySpec();
    if (copySpec.sources().contains(facts.place())) {
      return new Action.Skip(SkipReason.OWN_SOURCE);
    }
    if (desire instanceof DesiredState.Keep keep
        && keep.extent() == DesiredState.Extent.EVERYTHING) {
      return new Action.Skip(keep.why());
    }
    CachedObject existing = facts.existing();
    if (existing == null || !existing.isCopyOf(copySpec.clusterSecret())) {
      return withoutCopy(desire, facts);
    }
    if (existing.marks().deleting()) {
      return new Action.Blocked(
          new Explanation(
              ReadyReason.WriteFailed,
              "the copy was deleted, and someone's finalizer holds it",
              true));
    }
    if (desire instanceof DesiredState.Absent absent) {
      boolean orphaned = absent.why() == SkipReason.DELETED && existing.marks().reference() == null;
      return orphaned ? new Action.Skip(SkipReason.ORPHANED) : new Action.Delete(existing);
    }
    Action action =
        isTarget(facts) ? provide(desire, facts) : underOldName(desire, facts, existing);
    // The ownerReference must follow deletionPolicy even when no data can be written. An update
    // sets it anyway, and a delete makes it irrelevant.
    boolean settlesOwner = action instanceof Action.Update || action instanceof Action.Delete;
    return settlesOwner || copySpec.isOwnedRight(existing) ? action : new Action.SetOwner(existing);
  }

  private static Action withoutCopy(DesiredState desire, PlaceFacts facts) {
    if (!isTarget(facts) || !desire.selected()) {
      return skip(desire);
    }
    CachedObject other = facts.existing();
    Action conflict =
        other == null || desire.isBecause(SkipReason.PATTERN_TOO_COSTLY)
            ? null
            : conflict(facts, other.marks());
    return conflict == null ? provide(desire, facts) : conflict;
  }

  private static Action underOldName(DesiredState desire, PlaceFacts facts, CachedObject copy) {
    if (!desire.expectsCopy() || !facts.superseded()) {
      return skip(desire);
    }
    return facts.heir() == null ? new Action.Delete(copy) : new Action.Skip(SkipReason.HANDED_OVER);
  }

  /**
   * Decides for the wanted place, when it is empty, holds our copy, or holds an object that we may
   * take over.
   */
  private static Action provide(DesiredState desire, PlaceFacts facts) {
    if (desire instanceof DesiredState.Present present) {
      CachedObject existing = facts.existing();
      return compare(
          present.payloadFor(existing == null || facts.isForeign() ? null : existing.content()),
          facts);
    }
    if (desire.isBecause(SkipReason.PATTERN_TOO_COSTLY)) {
      return new Action.Blocked(
          new Explanation(
              ReadyReason.Invalid,
              "a pattern takes too many steps on this namespace's name",
              "simplify it",
              false));
    }
    if (desire instanceof DesiredState.Keep keep && keep.heldBack() != null) {
      Action action = compare(keep.heldBack(), facts);
      return action instanceof Action.Write ? skip(desire) : action;
    }
    return skip(desire);
  }

  private static Action compare(Payload payload, PlaceFacts facts) {
    CachedObject existing = facts.existing();
    if (existing == null) {
      return new Action.Create(payload);
    }
    Content held = existing.content();
    if (held == null) {
      return new Action.Read();
    }
    ConflictPolicy policy = facts.copySpec().conflictPolicy();
    Content wanted =
        policy == ConflictPolicy.Replace && facts.isForeign()
            ? payload.content()
            : payload.contentInPlaceOf(held);
    if (policy == ConflictPolicy.Adopt && facts.isForeign()) {
      Action objection = objectionToAdopting(facts.place().kind(), held, wanted);
      if (objection != null) {
        return objection;
      }
    }
    if (!held.equals(wanted)) {
      return held.immutable() || !held.type().equals(wanted.type())
          ? new Action.Recreate(payload, existing)
          : new Action.Update(payload, existing);
    }
    boolean marked =
        existing.isCopyOf(facts.copySpec().clusterSecret())
            && facts.copySpec().isOwnedRight(existing)
            && existing.marks().ours().equals(payload.metadata());
    return marked ? SYNCED : new Action.Update(payload, existing);
  }

  /** Why {@code Adopt} may not take the object. Null if only its metadata has to change. */
  private static @Nullable Action objectionToAdopting(Kind kind, Content held, Content wanted) {
    if (!held.type().equals(wanted.type()) || !held.digest().equals(wanted.digest())) {
      String difference = held.type().equals(wanted.type()) ? "other data" : "another type";
      return inTheWay("a foreign " + kind + " with " + difference + " is in the way", REPLACE);
    }
    return held.immutable() && !wanted.immutable()
        ? inTheWay(
            "a foreign " + kind + ", which is immutable, is in the way",
            "delete it, or set target.immutable: true")
        : null;
  }

  /** Why we may not take an object that is not our copy; null if we may. */
  private static @Nullable Action conflict(PlaceFacts facts, ObjectMarks marks) {
    String name = facts.copySpec().clusterSecret();
    if (name.equals(facts.heir()) && !marks.otherController() && !marks.deleting()) {
      return null;
    }
    Kind kind = facts.place().kind();
    String owner = marks.owner();
    ObjectMarks.Reference reference = marks.reference();
    if (owner != null && (reference != null || facts.ownerExists())) {
      return inTheWay(
          "the " + kind + " there is a copy of the ClusterSecret " + Text.brief(owner), null);
    }
    if (facts.anyonesSource()) {
      return inTheWay("the " + kind + " there is another ClusterSecret's source", null);
    }
    if (marks.otherController() || (reference != null && !reference.name().equals(name))) {
      return inTheWay("a foreign " + kind + ", which another controller owns, is in the way", null);
    }
    if (marks.deleting()) {
      return inTheWay("a foreign " + kind + ", which is being deleted, is in the way", null);
    }
    return marks.isAdoptableBy(name) || facts.copySpec().conflictPolicy() != ConflictPolicy.Skip
        ? null
        : inTheWay("a foreign " + kind + " is in the way", REPLACE);
  }

  private static boolean isTarget(PlaceFacts facts) {
    return facts.place().objectName().equals(facts.copySpec().target());
  }

  private static Action skip(DesiredState desire) {
    if (desire instanceof DesiredState.Absent absent) {
      return new Action.Skip(absent.why());
    }
    return new Action.Skip(
        desire instanceof DesiredState.Keep keep ? keep.why() : SkipReason.OLD_NAME);
  }

  private static Action inTheWay(String cause, @Nullable String remedy) {
    return new Action.Blocked(new Explanation(ReadyReason.Conflict, cause, remedy, true));
  }
}
