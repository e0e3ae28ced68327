package io.clustersecret.common.desire;

import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Outline;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.Policies;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.SkipReason;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The result of evaluating a ClusterSecret with its sources: what it wants in each namespace. */
public final class Plan {
  private static final Explanation SUSPENDED =
      new Explanation(
          ReadyReason.Suspended, "suspend is true, so no copy is made, changed or revoked");
  private static final Supply UNREAD =
      new Supply.Withheld(
          new Explanation(ReadyReason.Syncing, "the sources have not been read"), false);

  private final CopySpec copySpec;
  private final Function<NamespaceView, DesiredState> desires;
  private final @Nullable Supply supply;
  private final @Nullable Explanation standstill;
  private final boolean provisional;

  private Plan(
      CopySpec copySpec,
      Function<NamespaceView, DesiredState> desires,
      @Nullable Supply supply,
      @Nullable Explanation standstill) {
    this(copySpec, desires, supply, standstill, false);
  }

  private Plan(
      CopySpec copySpec,
      Function<NamespaceView, DesiredState> desires,
      @Nullable Supply supply,
      @Nullable Explanation standstill,
      boolean provisional) {
    this.provisional = provisional;
    this.copySpec = copySpec;
    this.desires = desires;
    this.supply = supply;
    this.standstill = standstill;
  }

  /** For a valid ClusterSecret. */
  public static Plan of(Outline outline, String uid, Supply supply) {
    Policies policies = outline.policies();
    CopySpec copySpec =
        new CopySpec(
            outline.name(),
            outline.target(),
            outline.sources(),
            uid,
            policies.orphan(),
            policies.conflict(),
            outline.serviceAccounts());
    Explanation withheld = supply instanceof Supply.Withheld none ? none.why() : null;
    return new Plan(
        copySpec,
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
    DesiredState keep = DesiredState.Keep.everything(SkipReason.FROZEN);
    return new Plan(
        CopySpec.idle(name, sources, orphans),
        namespace -> namespace.isTerminating() ? whileTerminating(namespace) : keep,
        null,
        why);
  }

  public static Plan deleted(String name) {
    DesiredState absent = new DesiredState.Absent(SkipReason.DELETED, false);
    return new Plan(CopySpec.idle(name, Set.of(), false), namespace -> absent, null, null);
  }

  /**
   * The same plan for a controller whose caches are not full: it acts only in the namespaces that
   * are to have data.
   */
  public Plan provisional() {
    DesiredState keep = DesiredState.Keep.everything(SkipReason.FROZEN);
    return new Plan(
        copySpec,
        desires.andThen(desire -> desire instanceof DesiredState.Present ? desire : keep),
        supply,
        standstill,
        true);
  }

  public boolean isProvisional() {
    return provisional;
  }

  public DesiredState desireIn(NamespaceView namespace) {
    return desires.apply(namespace);
  }

  public CopySpec copySpec() {
    return copySpec;
  }

  /** Null unless the ClusterSecret is known to be valid. */
  public @Nullable Supply supply() {
    return supply;
  }

  /** Why no namespace gets data; null if the selected ones do. */
  public @Nullable Explanation standstill() {
    return standstill;
  }

  private static DesiredState desire(Outline outline, Supply supply, NamespaceView namespace) {
    SkipReason objection = outline.objection(namespace);
    if (objection == SkipReason.OUT_OF_SCOPE) {
      return DesiredState.Keep.everything(objection);
    }
    boolean suspended = outline.policies().suspend();
    if (objection != null && objection != SkipReason.PATTERN_TOO_COSTLY) {
      // Suspension does not keep a copy in a terminating namespace, because our finalizer would
      // then hold up the namespace's deletion.
      return suspended && !namespace.isTerminating()
          ? new DesiredState.Keep(SkipReason.SUSPENDED, DesiredState.Extent.COPIES, false, null)
          : new DesiredState.Absent(objection, false);
    }
    if (namespace.isTerminating()) {
      return whileTerminating(namespace);
    }
    if (objection != null) {
      return new DesiredState.Keep(objection, DesiredState.Extent.COPIES, true, null);
    }
    Payload payload = supply instanceof Supply.Available available ? available.payload() : null;
    if (suspended) {
      return new DesiredState.Keep(SkipReason.SUSPENDED, DesiredState.Extent.COPIES, true, payload);
    }
    if (supply instanceof Supply.Available available) {
      Holdback holdback = available.holdback();
      DesiredState waiting =
          holdback == null
              ? null
              : holdback.desireIn(outline.name(), namespace, available.payload());
      return waiting != null ? waiting : new DesiredState.Present(available.payload());
    }
    return ((Supply.Withheld) supply).revoked()
        ? new DesiredState.Absent(SkipReason.SOURCE_GONE, true)
        : new DesiredState.Keep(SkipReason.NO_DATA, DesiredState.Extent.VALUES, true, null);
  }

  /**
   * Kubernetes deletes the copy in its own order, after the Pods. We delete it only once Kubernetes
   * has finished with the namespace.
   */
  private static DesiredState whileTerminating(NamespaceView namespace) {
    return namespace.phase() == NamespaceView.Phase.ABANDONED
        ? new DesiredState.Absent(SkipReason.NAMESPACE_ABANDONED, false)
        : DesiredState.Keep.everything(SkipReason.NAMESPACE_TERMINATING);
  }
}
