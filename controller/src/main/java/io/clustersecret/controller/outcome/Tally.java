package io.clustersecret.controller.outcome;

import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.time.Moment;
import io.clustersecret.controller.plan.VersionedPlan;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The sum of one ClusterSecret's outcomes.
 *
 * @param planned the plan that they are outcomes of; null if the ClusterSecret is gone
 * @param asOf when the outcomes last changed
 * @param heldBack namespaces that rightly hold an older revision, and so do not count as synced
 * @param held namespaces that hold a copy, right or not
 * @param policyReached whether {@code deletionPolicy} has reached every copy
 * @param strays namespaces that are not selected and hold a copy by the Python operator
 * @param opaque copies that stay Opaque, though a new one would have its source's type
 */
public record Tally(
    @Nullable VersionedPlan planned,
    Moment asOf,
    int matched,
    int synced,
    int heldBack,
    int held,
    int pending,
    SortedMap<String, Explanation> failures,
    boolean policyReached,
    SortedSet<String> strays,
    int opaque) {

  /** {@code contested} has, for some namespaces, a failure that every copy there shares. */
  public static Tally of(
      @Nullable VersionedPlan planned,
      Moment asOf,
      Map<String, Outcome> outcomes,
      Map<String, Explanation> contested) {
    int held = 0;
    int matched = 0;
    int synced = 0;
    int heldBack = 0;
    int pending = 0;
    int opaque = 0;
    boolean policyReached = true;
    SortedMap<String, Explanation> failures = new TreeMap<>();
    SortedSet<String> strays = new TreeSet<>();
    for (Map.Entry<String, Outcome> entry : outcomes.entrySet()) {
      Outcome outcome = entry.getValue().failing(contested.get(entry.getKey()));
      held += outcome.held() ? 1 : 0;
      matched += outcome.selected() ? 1 : 0;
      synced += outcome.state() == Outcome.State.SYNCED ? 1 : 0;
      heldBack += outcome.state() == Outcome.State.HELD_BACK ? 1 : 0;
      pending += outcome.state() == Outcome.State.PENDING ? 1 : 0;
      opaque += outcome.opaque() ? 1 : 0;
      policyReached &= outcome.policyReached();
      if (outcome.failure() != null) {
        failures.put(entry.getKey(), outcome.failure());
      }
      if (outcome.stray()) {
        strays.add(entry.getKey());
      }
    }
    return new Tally(
        planned,
        asOf,
        matched,
        synced,
        heldBack,
        held,
        pending,
        failures,
        policyReached,
        strays,
        opaque);
  }

  /** Whether no copy is pending or failing. */
  public boolean isFinished() {
    return pending == 0 && failures.isEmpty();
  }
}
