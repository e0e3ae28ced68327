package io.clustersecret.controller.copy;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.desire.Action;
import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.outcome.CopyKey;
import io.clustersecret.controller.outcome.Outcome;
import io.clustersecret.controller.pipeline.Pipeline;
import io.clustersecret.controller.plan.Planner;
import io.clustersecret.controller.plan.VersionedPlan;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Works out what a new plan means in each namespace. It records the outcomes that need no request,
 * and queues the rest behind more urgent work.
 */
public final class Survey implements Planner.Listener {
  private final Pipeline pipeline;
  private final Inspector inspector;
  private final CopyAttempts attempts;

  /**
   * The ClusterSecrets surveyed while a new leader lists its copies' bytes; null at other times.
   */
  private @Nullable Set<String> incomplete;

  Survey(Pipeline pipeline, Inspector inspector, CopyAttempts attempts) {
    this.pipeline = pipeline;
    this.inspector = inspector;
    this.attempts = attempts;
  }

  /**
   * Call before a new leader lists its copies' bytes. Until {@link #endReadingCopies}, no copy is
   * read by a request of its own, and no survey counts as complete.
   */
  public synchronized void beginReadingCopies() {
    incomplete = new HashSet<>();
  }

  /** Returns the ClusterSecrets that must now be surveyed again. */
  public synchronized Set<String> endReadingCopies() {
    Set<String> again = requireNonNull(incomplete);
    incomplete = null;
    return again;
  }

  /** Queues a pair whose copy has just been read, if it needs a write. Returns whether it does. */
  public boolean visit(CopyKey key) {
    VersionedPlan planned = pipeline.plans().current(key.clusterSecret());
    Situation situation =
        planned == null ? null : inspector.inspect(planned.plan(), key.namespace());
    boolean needed = situation != null && needsWorker(situation, false);
    if (needed) {
      pipeline.outcomes().expect(key);
      pipeline.queue().add(key);
    }
    return needed;
  }

  @Override
  public void replacing(VersionedPlan planned) {
    pipeline.outcomes().begin(planned);
  }

  @Override
  public void continuing(VersionedPlan planned) {
    pipeline.outcomes().refresh(planned);
  }

  @Override
  public void survey(VersionedPlan planned, @Nullable VersionedPlan last) {
    boolean complete = !planned.plan().isProvisional() && canComplete(planned.name());
    for (String namespace : namespaces(planned, last)) {
      CopyKey key = new CopyKey(planned.name(), namespace);
      Outcome placeholder = pipeline.outcomes().expect(key);
      // Read the doubt before the index: a write that ends between the two is then in the index.
      boolean inDoubt = attempts.doubt(key) != null;
      Situation situation = inspector.inspect(planned.plan(), namespace);
      if (situation != null
          && last != null
          && planned.holdsBack()
          && !situation.desire().equals(last.plan().desireIn(situation.namespace().view()))) {
        // The failure was for other data, and must not halt this revision's stage.
        attempts.forgetFailure(key);
      }
      Outcome outcome =
          situation == null ? null : situation.outcome(inDoubt, attempts.failure(key));
      pipeline.outcomes().settle(key, placeholder, outcome);
      if (inDoubt || (situation != null && needsWorker(situation, complete))) {
        pipeline.queue().add(key);
      }
    }
    if (complete) {
      pipeline.outcomes().surveyed(planned.name());
    }
  }

  /**
   * The namespaces to survey. All are checked against the selection only if the last plan was
   * missing, provisional, frozen or of another edition. Otherwise the triggers have kept the
   * involved ones up to date.
   */
  private SortedSet<String> namespaces(VersionedPlan planned, @Nullable VersionedPlan last) {
    Plan plan = planned.plan();
    SortedSet<String> namespaces = new TreeSet<>();
    ObjectName target = plan.copySpec().target();
    boolean sameSelection =
        last != null
            && !last.plan().isProvisional()
            && last.plan().supply() != null
            && Objects.equals(last.edition(), planned.edition());
    if (target != null && !sameSelection && !plan.isProvisional()) {
      for (KnownNamespace namespace : pipeline.caches().namespaces().values()) {
        if (plan.desireIn(namespace.view()).selected()) {
          namespaces.add(namespace.name());
        }
      }
      namespaces.addAll(pipeline.caches().objects().adoptableNamed(target));
    }
    namespaces.addAll(pipeline.outcomes().namespacesOf(planned.name()));
    return namespaces;
  }

  private synchronized boolean canComplete(String clusterSecret) {
    if (incomplete != null) {
      incomplete.add(clusterSecret);
    }
    return incomplete == null;
  }

  private static boolean needsWorker(Situation situation, boolean mayRead) {
    return mayRead
        ? situation.hasWork() || situation.awaitedCopy() != null
        : situation.hasWork() && !needsRead(situation);
  }

  private static boolean needsRead(Situation situation) {
    Situation.Step next = situation.next();
    return next != null && next.action() instanceof Action.Read;
  }
}
