package io.clustersecret.controller.stage;

import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Reason;
import io.clustersecret.common.model.RolloutPolicy;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.stage.Evidence;
import io.clustersecret.common.stage.Progress;
import io.clustersecret.common.text.Text;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.cache.Workloads;
import io.clustersecret.controller.outcome.Outcome;
import io.clustersecret.controller.outcome.Outcomes;
import io.clustersecret.controller.plan.Revisions;
import io.clustersecret.controller.restart.ConsumerState;
import io.clustersecret.controller.restart.Consumers;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Reads the outcomes and the consumers, to tell how a revision fares. It changes nothing. */
public final class Observations {
  /**
   * Limits the excused names, which are stored in an annotation. A failure that does not fit is not
   * excused and can halt a stage, which is the safer mistake.
   */
  private static final int MOST_EXCUSED_CHARACTERS = 100_000;

  private final Caches caches;
  private final Outcomes outcomes;
  private final Consumers consumers;
  private final InstantSource serverClock;

  public Observations(
      Caches caches, Outcomes outcomes, Consumers consumers, InstantSource serverClock) {
    this.serverClock = serverClock;
    this.caches = caches;
    this.outcomes = outcomes;
    this.consumers = consumers;
  }

  /** How the newest revision fares in the stage that the published plan opened last. */
  public Evidence evidence(Definition definition) {
    RolloutPolicy policy = definition.rollout();
    Outcomes.Snapshot snapshot =
        policy == null || policy.stages().isEmpty()
            ? null
            : outcomes.snapshot(definition.name()).orElse(null);
    if (policy == null
        || snapshot == null
        || !definition.edition().equals(snapshot.planned().edition())
        || !(snapshot.planned().revisions() instanceof Revisions.Known known)) {
      return Evidence.NONE;
    }
    Progress progress = known.newest();
    Stage stage = progress.presentStage(policy.stages());
    if (stage == null) {
      return Evidence.NONE;
    }
    int position = policy.stages().indexOf(stage);
    Set<String> excused = Set.copyOf(progress.excused());
    Predicate<String> inStage = namespace -> positionOf(namespace, policy) == position;
    SortedSet<String> failures = new TreeSet<>();
    boolean copiesPending = false;
    for (var entry : snapshot.byNamespace().entrySet()) {
      Outcome outcome = entry.getValue();
      Explanation failure = outcome.failure();
      if ((outcome.state() == Outcome.State.PENDING || failure != null)
          && inStage.test(entry.getKey())) {
        copiesPending |= failure == null;
        // A foreign object in the way says nothing of this revision.
        if (failure != null
            && failure.reason() == Reason.WriteFailed
            && outcome.selected()
            && !excused.contains(entry.getKey())) {
          failures.add(entry.getKey() + " (" + failure.message() + ")");
        }
      }
    }
    boolean restarts = policy.restart() != RolloutPolicy.Restart.Never;
    boolean restartsPending = restarts && consumers.sight() != Workloads.Sight.CLEAR;
    for (ConsumerState consumer : restarts ? consumers.of(definition) : List.<ConsumerState>of()) {
      Workload workload = consumer.workload();
      Outcome copy = snapshot.byNamespace().get(workload.namespace());
      if (copy == null
          || copy.state() != Outcome.State.SYNCED
          || !inStage.test(workload.namespace())
          || excused.contains(workload.toString())
          || workload.whyLeftAlone(policy.restart()) != null) {
        continue;
      }
      // A new leader does not know that the restart once completed. If the stage has been healthy,
      // a workload that is briefly scaling must not count as timed out.
      boolean benefitOfDoubt =
          progress.endOfWait(stage) != null && !workload.rolledOut() && !consumer.overdue();
      if (consumer.restart() == ConsumerState.Restart.FAILED && !benefitOfDoubt) {
        failures.add(consumer.inWords());
      } else if (consumer.restart() == ConsumerState.Restart.NONE
          && consumer.data() == ConsumerState.Data.CURRENT
          && consumer.overdue()
          && hasHadItsTime(consumer, policy)) {
        // Its Pods have the new data, and no restart of ours is under way.
        failures.add(workload + " (not rolled out within the timeout)");
      }
      restartsPending |=
          !workload.rolledOut()
              || consumer.restart() != ConsumerState.Restart.NONE
              || consumer.data() == ConsumerState.Data.UNCHECKED
              || consumer.data() == ConsumerState.Data.UNKNOWN;
    }
    return new Evidence(
        progress.number(),
        stage.name(),
        finding(!failures.isEmpty(), copiesPending, restartsPending),
        Text.some(failures, 3));
  }

  /**
   * The namespaces and workloads that already fail as a new revision begins, and so will not halt
   * it. Those that the last revision may have broken are left out. Otherwise a second bad value
   * would pass the stage that halted the first.
   */
  List<String> failingBefore(Definition definition, RolloutPolicy policy, Progress last) {
    int named = policy.stages().size();
    int reached = last.reachedEveryone() ? 0 : last.finished() ? named : last.passed().size() + 1;
    Set<String> excusedBefore = Set.copyOf(last.excused());
    SortedMap<String, String> namespaceOf = new TreeMap<>();
    for (ClusterSecretStatus.Cause cause :
        Objects.requireNonNullElse(
            definition.status().causes(), List.<ClusterSecretStatus.Cause>of())) {
      cause.namespaces().forEach(namespace -> namespaceOf.put(namespace, namespace));
    }
    for (ConsumerState consumer : consumers.of(definition)) {
      // One that is in the middle of our own restart is not failing.
      if (consumer.timedOut()
          || ((consumer.workload().failing() || consumer.overdue()) && !consumer.holdsSlot())) {
        namespaceOf.put(consumer.workload().toString(), consumer.workload().namespace());
      }
    }
    List<String> excused = new ArrayList<>();
    int characters = 0;
    for (var failing : namespaceOf.entrySet()) {
      int position = positionOf(failing.getValue(), policy);
      if (position < named
          && (position >= reached || excusedBefore.contains(failing.getKey()))
          && characters < MOST_EXCUSED_CHARACTERS) {
        excused.add(failing.getKey());
        characters += failing.getKey().length() + 3;
      }
    }
    return excused;
  }

  private boolean hasHadItsTime(ConsumerState consumer, RolloutPolicy policy) {
    ChangeTime change = consumer.change();
    return change == null
        || !serverClock.instant().isBefore(change.instant().plus(policy.timeout()));
  }

  private static Evidence.Finding finding(
      boolean failed, boolean copiesPending, boolean restartsPending) {
    if (failed) {
      return Evidence.Finding.FAILED;
    }
    if (copiesPending) {
      return Evidence.Finding.COPIES_PENDING;
    }
    return restartsPending ? Evidence.Finding.RESTARTS_PENDING : Evidence.Finding.HEALTHY;
  }

  private int positionOf(String namespace, RolloutPolicy policy) {
    KnownNamespace known = caches.namespaces().get(namespace);
    return known == null || known.view().isTerminating()
        ? policy.stages().size()
        : Stage.positionOf(policy.stages(), known.view());
  }
}
