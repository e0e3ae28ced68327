package io.clustersecret.controller.copy;

import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.desire.Action;
import io.clustersecret.common.desire.CopySpec;
import io.clustersecret.common.desire.DesiredState;
import io.clustersecret.common.desire.PlaceFacts;
import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.SkipReason;
import io.clustersecret.common.rules.SecretRules;
import io.clustersecret.controller.cache.ForbiddenNamespaces;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.outcome.Outcome;
import io.clustersecret.controller.pullsecret.PullSecrets;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one namespace stands against one plan, and what is to be done there.
 *
 * @param steps the wanted copy first, so that it is there before one under an old name goes
 * @param edits of the ServiceAccounts whose pull secrets are not right
 * @param hasEntries whether a ServiceAccount has a pull secret that we added for this ClusterSecret
 * @param awaitedCopy the place of a copy that such a pull secret names, if the index has nothing
 *     there
 */
record Situation(
    Plan plan,
    KnownNamespace namespace,
    DesiredState desire,
    List<Step> steps,
    List<PullSecrets.Edit> edits,
    boolean hasEntries,
    @Nullable Place awaitedCopy) {

  /** An object, or its absence, and what to do about it. */
  record Step(PlaceFacts facts, Action action) {
    Place place() {
      return facts.place();
    }
  }

  private CopySpec copySpec() {
    return plan.copySpec();
  }

  /** The first step that needs a request; null if none does. */
  @Nullable Step next() {
    for (Step step : steps) {
      if (step.action().needsRequest()) {
        return step;
      }
    }
    return null;
  }

  boolean awaitsHeir() {
    return has(new Action.Skip(SkipReason.HANDED_OVER));
  }

  boolean isSynced() {
    return has(new Action.Synced());
  }

  /** Whether a worker has anything to do, or to wait for. */
  boolean hasWork() {
    return next() != null || !edits.isEmpty() || awaitsHeir();
  }

  /**
   * Null if the ClusterSecret is not involved in the namespace.
   *
   * @param inDoubt whether a write of ours may have changed the object without the index knowing
   * @param lastFailure why the last attempt failed, if it did
   */
  @Nullable Outcome outcome(boolean inDoubt, @Nullable Explanation lastFailure) {
    boolean holds = hasEntries || inDoubt || hasCopy();
    boolean stray =
        !desire.selected() && liveObjects().anyMatch(object -> object.marks().adoptable());
    if (namespace.view().isTerminating() || !(holds || stray || desire.selected())) {
      return holds ? Outcome.UNCOUNTED : null;
    }
    boolean waiting = inDoubt || hasWork();
    Explanation failure = blockedBy().orElse(waiting ? lastFailure : null);
    if (failure != null
        && failure.reason() == ReadyReason.Conflict
        && !desire.selected()
        && !hasCopy()) {
      // Another program keeps putting back a pull secret entry that names no copy. The entry gives
      // access to nothing, so it is no failure.
      return Outcome.UNCOUNTED;
    }
    // Under Orphan, a copy that the index has not seen yet may still have its ownerReference, and
    // would be deleted with the ClusterSecret.
    boolean mayBeOwned =
        copySpec().orphans()
            && (inDoubt
                || (waiting && failure == null)
                || ForbiddenNamespaces.FAILURE.equals(failure));
    return new Outcome(
        state(failure, waiting),
        failure,
        desire.selected(),
        hasCopy(),
        isOwnedRight() && !mayBeOwned,
        stray,
        staysOpaque());
  }

  private boolean staysOpaque() {
    return desire instanceof DesiredState.Present present
        && present.payload().keptTypes().contains(SecretRules.OPAQUE)
        && steps.stream()
            .filter(step -> step.action() instanceof Action.Synced)
            .flatMap(step -> Stream.ofNullable(step.facts().existing()))
            .flatMap(copy -> Stream.ofNullable(copy.content()))
            .anyMatch(content -> content.type().equals(SecretRules.OPAQUE));
  }

  private boolean hasCopy() {
    return steps.stream()
        .map(step -> step.facts().existing())
        .anyMatch(object -> object != null && object.isCopyOf(copySpec().clusterSecret()));
  }

  private boolean isOwnedRight() {
    return liveObjects()
        .allMatch(
            object ->
                !object.isCopyOf(copySpec().clusterSecret()) || copySpec().isOwnedRight(object));
  }

  /** The objects that are not being deleted, and are not the ClusterSecret's own sources. */
  private Stream<CachedObject> liveObjects() {
    return steps.stream()
        .filter(step -> !copySpec().sources().contains(step.place()))
        .flatMap(step -> Stream.ofNullable(step.facts().existing()))
        .filter(object -> !object.marks().deleting());
  }

  private Optional<Explanation> blockedBy() {
    for (Step step : steps) {
      if (step.action() instanceof Action.Blocked blocked) {
        return Optional.of(blocked.why());
      }
    }
    return Optional.empty();
  }

  private Outcome.State state(@Nullable Explanation failure, boolean waiting) {
    if (failure != null) {
      return Outcome.State.FAILED;
    }
    if (waiting) {
      return Outcome.State.PENDING;
    }
    if (!isSynced()) {
      return Outcome.State.IDLE;
    }
    return isHeldBack() ? Outcome.State.HELD_BACK : Outcome.State.SYNCED;
  }

  private boolean isHeldBack() {
    CachedObject copy = steps.get(0).facts().existing();
    return plan.supply() instanceof Supply.Available available
        && available.holdback() != null
        && (copy == null || !available.payload().isHeldIn(copy.content()));
  }

  private boolean has(Action action) {
    for (Step step : steps) {
      if (action.equals(step.action())) {
        return true;
      }
    }
    return false;
  }
}
