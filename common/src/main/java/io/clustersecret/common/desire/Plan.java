package io.clustersecret.common.desire;

import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Policies;
import io.clustersecret.common.model.Reason;
import io.clustersecret.common.model.Why;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The result of evaluating a ClusterSecret with its sources: what it wants in each namespace. */
public final class Plan {
  private static final Explanation SUSPENDED =
      new Explanation(Reason.Suspended, "suspend is true, so no copy is made, changed or revoked");
  private static final Supply UNREAD =
      new Supply.Withheld(new Explanation(Reason.Syncing, "the sources have not been read"), false);

  private final Claim claim;
  private final Function<NamespaceView, Desire> desires;
  private final @Nullable Supply supply;
  private final @Nullable Explanation standstill;
  private final boolean provisional;

  private Plan(
      Claim claim,
      Function<NamespaceView, Desire> desires,
      @Nullable Supply supply,
      @Nullable Explanation standstill) {
    this(claim, desires, supply, standstill, false);
  }

  private Plan(
      Claim claim,
      Function<NamespaceView, Desire> desires,
      @Nullable Supply supply,
      @Nullable Explanation standstill,
      boolean provisional) {
    this.provisional = provisional;
    this.claim = claim;
    this.desires = desires;
    this.supply = supply;
    this.standstill = standstill;
  }

  /** For a valid ClusterSecret. */
  public static Plan of(Outline outline, String uid, Supply supply) {
    Policies policies = outline.policies();
    Claim claim =
        new Claim(
            outline.name(),
            outline.target(),
            outline.sources(),
            uid,
            policies.orphan(),
            policies.conflict(),
            outline.serviceAccounts());
    Explanation withheld = supply instanceof Supply.Withheld none ? none.why() : null;
    return new Plan(
        claim,
        namespace -> desire(outline, supply, namespace),
        supply,
        policies.suspend() ? SUSPENDED : withheld);
  }

  /** A plan for callers that need to know where the copies go, but not what they hold. */
  public static Plan withoutData(Outline outline) {
    return of(outline, "", UNREAD);
  }

  /** For a ClusterSecret that is invalid or may be, or is being deleted: its copies stay. */
  public static Plan frozen(String name, Set<Place> sources, boolean orphans, Explanation why) {
    Desire keep = Desire.Keep.everything(Why.FROZEN);
    return new Plan(
        Claim.idle(name, sources, orphans),
        namespace -> namespace.isTerminating() ? whileTerminating(namespace) : keep,
        null,
        why);
  }

  public static Plan deleted(String name) {
    Desire absent = new Desire.Absent(Why.DELETED, false);
    return new Plan(Claim.idle(name, Set.of(), false), namespace -> absent, null, null);
  }

  /**
   * The same plan for a controller whose caches are not full: it delivers data, and revokes
   * nothing.
   */
  public Plan provisional() {
    Desire keep = Desire.Keep.everything(Why.FROZEN);
    return new Plan(
        claim,
        desires.andThen(desire -> desire instanceof Desire.Present ? desire : keep),
        supply,
        standstill,
        true);
  }

  public boolean isProvisional() {
    return provisional;
  }

  public Desire desireIn(NamespaceView namespace) {
    return desires.apply(namespace);
  }

  public Claim claim() {
    return claim;
  }

  /** Null unless the ClusterSecret is known to be valid. */
  public @Nullable Supply supply() {
    return supply;
  }

  /** Why no namespace gets data; null if the selected ones do. */
  public @Nullable Explanation standstill() {
    return standstill;
  }

  private static Desire desire(Outline outline, Supply supply, NamespaceView namespace) {
    Why objection = outline.objection(namespace);
    if (objection == Why.OUT_OF_SCOPE) {
      return Desire.Keep.everything(objection);
    }
    boolean suspended = outline.policies().suspend();
    if (objection != null && objection != Why.PATTERN_TOO_COSTLY) {
      // Suspension does not keep a copy in a terminating namespace, because our finalizer would
      // then hold up the namespace's deletion.
      return suspended && !namespace.isTerminating()
          ? new Desire.Keep(Why.SUSPENDED, Desire.Extent.COPIES, false, null)
          : new Desire.Absent(objection, false);
    }
    if (namespace.isTerminating()) {
      return whileTerminating(namespace);
    }
    if (objection != null) {
      return new Desire.Keep(objection, Desire.Extent.COPIES, true, null);
    }
    Payload payload = supply instanceof Supply.Available available ? available.payload() : null;
    if (suspended) {
      return new Desire.Keep(Why.SUSPENDED, Desire.Extent.COPIES, true, payload);
    }
    if (supply instanceof Supply.Available available) {
      Holdback holdback = available.holdback();
      Desire waiting =
          holdback == null
              ? null
              : holdback.desireIn(outline.name(), namespace, available.payload());
      return waiting != null ? waiting : new Desire.Present(available.payload());
    }
    return ((Supply.Withheld) supply).revoked()
        ? new Desire.Absent(Why.SOURCE_GONE, true)
        : new Desire.Keep(Why.NO_DATA, Desire.Extent.VALUES, true, null);
  }

  /**
   * Kubernetes deletes the copy in its own order, after the Pods. We delete it only once Kubernetes
   * has finished with the namespace.
   */
  private static Desire whileTerminating(NamespaceView namespace) {
    return namespace.phase() == NamespaceView.Phase.ABANDONED
        ? new Desire.Absent(Why.NAMESPACE_ABANDONED, false)
        : Desire.Keep.everything(Why.NAMESPACE_TERMINATING);
  }
}
