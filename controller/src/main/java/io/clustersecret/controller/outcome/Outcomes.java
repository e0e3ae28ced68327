package io.clustersecret.controller.outcome;

import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.time.Moment;
import io.clustersecret.controller.plan.VersionedPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An outcome for each namespace that a ClusterSecret is <em>involved</em> in: one that it selects,
 * that holds something of its own, or that is queued for it. Other copy keys take no memory.
 */
public final class Outcomes {
  private static final class Ledger {
    final Map<String, Outcome> byNamespace = new HashMap<>(4);

    /** Null for a ClusterSecret that is gone or has no plan yet. */
    @Nullable VersionedPlan planned;

    /** How many of the outcomes are pending or failed. */
    int unfinished;

    boolean surveyed = true;
    Moment changedAt = Moment.NEVER;
    @Nullable WriteTotals totals;
    final List<Place> overwritten = new ArrayList<>(0);

    /** Stores the outcome, or with null removes it. Returns the one before. */
    @Nullable Outcome put(String namespace, @Nullable Outcome outcome) {
      Outcome before =
          outcome == null
              ? byNamespace.remove(namespace)
              : byNamespace.put(namespace.intern(), outcome);
      unfinished += outcome != null && outcome.isUnfinished() ? 1 : 0;
      unfinished -= before != null && before.isUnfinished() ? 1 : 0;
      return before;
    }

    /** A provisional plan keeps every namespace, since no later one would look for it again. */
    @Nullable Outcome orKept(@Nullable Outcome outcome) {
      return outcome == null && planned != null && planned.plan().isProvisional()
          ? Outcome.UNKNOWN
          : outcome;
    }

    boolean isFor(VersionedPlan other) {
      return planned == null ? other.isDeleted() : planned.madeAt().equals(other.madeAt());
    }
  }

  private final Map<String, Ledger> ledgers = new HashMap<>();
  private final Map<String, Explanation> contested = new HashMap<>();
  private volatile Consumer<String> listener = name -> {};

  /** The listener hears the name of a ClusterSecret whose tally may have changed. */
  public void reportTo(Consumer<String> next) {
    listener = next;
  }

  /** Makes this the plan that outcomes belong to. There is no tally until {@link #surveyed}. */
  public synchronized void begin(VersionedPlan planned) {
    Ledger ledger = ledgerOf(planned.name());
    ledger.planned = planned.isDeleted() ? null : planned;
    ledger.surveyed = false;
    ledger.changedAt = Moment.now();
  }

  /** Stores a plan that wants the same as the last one, perhaps from newer source versions. */
  public void refresh(VersionedPlan planned) {
    synchronized (this) {
      Ledger ledger = ledgerOf(planned.name());
      ledger.planned = planned;
      ledger.changedAt = Moment.now();
    }
    listener.accept(planned.name());
  }

  /** Ends a survey: every involved namespace has an outcome of the present plan, or is queued. */
  public void surveyed(String clusterSecret) {
    synchronized (this) {
      ledgerOf(clusterSecret).surveyed = true;
    }
    listener.accept(clusterSecret);
  }

  /**
   * Counts the namespace as pending until it is looked at. Returns the placeholder that stands for
   * it.
   */
  public synchronized Outcome expect(CopyKey key) {
    Ledger ledger = ledgerOf(key.clusterSecret());
    ledger.changedAt = Moment.now();
    Outcome placeholder =
        ledger.byNamespace.getOrDefault(key.namespace(), Outcome.UNKNOWN).outdated();
    ledger.put(key.namespace(), placeholder);
    return placeholder;
  }

  /**
   * Replaces a survey's placeholder with its outcome, unless a worker or a trigger has replaced it
   * already.
   */
  @SuppressWarnings("ReferenceEquality") // An equal placeholder would be somebody else's.
  public synchronized void settle(CopyKey key, Outcome placeholder, @Nullable Outcome outcome) {
    Ledger ledger = ledgerOf(key.clusterSecret());
    if (ledger.byNamespace.get(key.namespace()) == placeholder) {
      ledger.put(key.namespace(), ledger.orKept(outcome));
    }
  }

  /**
   * Records the outcome that the key's worker found. Returns false if the plan has been replaced;
   * the key must then be queued again.
   *
   * @param found null if the ClusterSecret is not involved in the namespace
   */
  public boolean record(CopyKey key, VersionedPlan planned, @Nullable Outcome found) {
    boolean current;
    synchronized (this) {
      Ledger ledger = ledgerOf(key.clusterSecret());
      Outcome outcome = ledger.orKept(found);
      current = ledger.isFor(planned);
      if (!current) {
        expect(key);
      } else if (!Objects.equals(outcome, ledger.put(key.namespace(), outcome))) {
        ledger.changedAt = Moment.now();
      }
    }
    listener.accept(key.clusterSecret());
    return current;
  }

  public synchronized void wrote(String clusterSecret, WriteTotals write) {
    Ledger ledger = ledgerOf(clusterSecret);
    ledger.totals = ledger.totals == null ? write : ledger.totals.plus(write);
  }

  /** {@code Replace} has overwritten the foreign Secret at this place. */
  public synchronized void overwrote(String clusterSecret, Place place) {
    ledgerOf(clusterSecret).overwritten.add(place);
  }

  /** What was overwritten since the last call. */
  public synchronized List<Place> takeOverwritten(String clusterSecret) {
    Ledger ledger = ledgers.getOrDefault(clusterSecret, new Ledger());
    List<Place> places = List.copyOf(ledger.overwritten);
    ledger.overwritten.clear();
    return places;
  }

  /** Sets a failure that every copy in the namespace shares, or with null clears it. */
  public void contest(String namespace, @Nullable Explanation why) {
    List<String> concerned;
    synchronized (this) {
      Explanation before =
          why == null ? contested.remove(namespace) : contested.put(namespace, why);
      concerned = Objects.equals(before, why) ? List.of() : clusterSecretsIn(namespace);
    }
    concerned.forEach(listener);
  }

  public synchronized boolean isInvolved(CopyKey key) {
    Ledger ledger = ledgers.get(key.clusterSecret());
    return ledger != null && ledger.byNamespace.containsKey(key.namespace());
  }

  /** Whether no copy is pending or has failed. Unlike a tally, it is cheap. */
  public synchronized boolean isFinished(String clusterSecret) {
    Ledger ledger = ledgers.get(clusterSecret);
    return ledger != null && ledger.surveyed && ledger.unfinished == 0;
  }

  public synchronized List<String> namespacesOf(String clusterSecret) {
    Ledger ledger = ledgers.get(clusterSecret);
    return ledger == null ? List.of() : List.copyOf(ledger.byNamespace.keySet());
  }

  public List<String> clusterSecretsIn(String namespace) {
    return clusterSecretsIn(namespace, outcome -> true);
  }

  private synchronized List<String> clusterSecretsIn(String namespace, Predicate<Outcome> which) {
    return ledgers.entrySet().stream()
        .filter(
            ledger -> {
              Outcome outcome = ledger.getValue().byNamespace.get(namespace);
              return outcome != null && which.test(outcome);
            })
        .map(Map.Entry::getKey)
        .toList();
  }

  /** The ClusterSecrets that have a request to make in the namespace, or whose last one failed. */
  public List<String> unfinishedIn(String namespace) {
    return clusterSecretsIn(namespace, Outcome::isUnfinished);
  }

  /** A plan with each of its outcomes. {@code asOf} is as in a tally. */
  public record Snapshot(VersionedPlan planned, Moment asOf, Map<String, Outcome> byNamespace) {}

  /** Empty while a survey is under way, and for a ClusterSecret that is gone. */
  public synchronized Optional<Snapshot> snapshot(String clusterSecret) {
    Ledger ledger = ledgers.get(clusterSecret);
    return ledger == null || !ledger.surveyed || ledger.planned == null
        ? Optional.empty()
        : Optional.of(
            new Snapshot(ledger.planned, ledger.changedAt, Map.copyOf(ledger.byNamespace)));
  }

  /** Empty while a survey is under way. The listener hears when it is over. */
  public synchronized Optional<Tally> tally(String clusterSecret) {
    Ledger ledger = ledgers.getOrDefault(clusterSecret, new Ledger());
    return ledger.surveyed
        ? Optional.of(Tally.of(ledger.planned, ledger.changedAt, ledger.byNamespace, contested))
        : Optional.empty();
  }

  /**
   * What was written since the last call. A deleted ClusterSecret that left nothing is forgotten.
   */
  public synchronized Optional<WriteTotals> takeTotals(String clusterSecret) {
    Ledger ledger = ledgerOf(clusterSecret);
    Optional<WriteTotals> totals = Optional.ofNullable(ledger.totals);
    ledger.totals = null;
    if (ledger.planned == null && ledger.surveyed && ledger.byNamespace.isEmpty()) {
      ledgers.remove(clusterSecret);
    }
    return totals;
  }

  private Ledger ledgerOf(String clusterSecret) {
    return ledgers.computeIfAbsent(clusterSecret, name -> new Ledger());
  }
}
