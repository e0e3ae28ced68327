package io.clustersecret.controller.status;

import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.text.Text;
import io.clustersecret.controller.outcome.Tally;
import io.clustersecret.controller.outcome.WriteTotals;
import io.clustersecret.controller.plan.VersionedPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Logs what is new about one ClusterSecret. A namespace's failure is named once, however it is
 * retried.
 */
final class StatusLog {
  private static final Logger LOG = LoggerFactory.getLogger(StatusLog.class);
  private static final int NAMES_IN_A_LINE = 100;

  private final String name;
  private @Nullable Explanation general;
  private Map<String, Explanation> named = Map.of();
  private List<Problem> warnings = List.of();
  private String counts = "";
  private boolean straysTold;
  private @Nullable Explanation stage;

  StatusLog(String name) {
    this.name = name;
  }

  /** {@code totals} is null unless one has just ended. */
  void note(VersionedPlan planned, Tally tally, @Nullable WriteTotals totals) {
    notePlan(planned, tally);
    noteFailures(tally);
    if (!straysTold && !tally.strays().isEmpty()) {
      straysTold = true;
      LOG.info(
          "ClusterSecret {}: the Python operator left {} in namespaces that are not selected, where they stay until you delete them: {}",
          name,
          Text.count(tally.strays().size(), "copy"),
          Text.some(tally.strays()));
    }
    if (tally.pending() == 0) {
      noteCounts(tally, totals);
    }
  }

  /** {@code now} is null unless a rollout is waiting or was undone. */
  void noteStage(@Nullable Explanation now) {
    if (now != null && !now.equals(stage)) {
      LOG.atLevel(now.reason() == ReadyReason.RollingOut ? Level.INFO : Level.WARN)
          .log("ClusterSecret {}: {}: {}", name, now.reason(), now.message());
    }
    stage = now;
  }

  void noteOverwritten(List<Place> places) {
    inLines(
        places.stream().map(Place::toString).toList(),
        line -> LOG.info("ClusterSecret {}: Replace has overwritten {}", name, line));
  }

  static void steered(String name, String order) {
    LOG.info("ClusterSecret {}: {}", name, order);
  }

  /** For a ClusterSecret that is gone, and so has no counts. */
  static void cleanedUp(String name, WriteTotals totals) {
    LOG.info("ClusterSecret {}: {} in {} ms", name, totals, totals.duration().toMillis());
  }

  private void notePlan(VersionedPlan planned, Tally tally) {
    Plan plan = planned.plan();
    if (plan.supply() instanceof Supply.Available) {
      planned.warnings().stream()
          .filter(problem -> !warnings.contains(problem))
          .forEach(
              problem ->
                  LOG.warn(
                      "ClusterSecret {}: {}; the copies are written all the same", name, problem));
      warnings = planned.warnings();
    }
    // Suspension is the reason in status, but a missing source is worth a line all the same.
    Explanation why =
        plan.supply() instanceof Supply.Withheld withheld ? withheld.why() : plan.standstill();
    if (why != null
        && why.reason() != ReadyReason.Syncing
        && why.reason() != ReadyReason.Suspended) {
      if (!why.equals(general)) {
        LOG.warn("ClusterSecret {}: {}: {}", name, why.reason(), why.message());
      }
      general = why;
    } else if (tally.pending() == 0) {
      general = null;
    }
  }

  private void noteFailures(Tally tally) {
    Map<String, Explanation> news = new TreeMap<>(tally.failures());
    news.entrySet().removeIf(failure -> failure.getValue().equals(named.get(failure.getKey())));
    FailureGroups.byCause(news)
        .forEach(
            (why, namespaces) ->
                inLines(
                    namespaces,
                    line ->
                        LOG.warn(
                            "ClusterSecret {}: {} in {}: {}",
                            name,
                            why.reason(),
                            line,
                            why.message())));
    // A failure that is being tried again is not over.
    Map<String, Explanation> standing = new HashMap<>(tally.pending() > 0 ? named : Map.of());
    standing.putAll(tally.failures());
    named = Map.copyOf(standing);
  }

  private void noteCounts(Tally tally, @Nullable WriteTotals totals) {
    int failed = tally.failures().size();
    String now = Statuses.counts(tally) + (failed == 0 ? "" : ", " + failed + " failed");
    if (totals != null) {
      long millis = totals.duration().toMillis();
      LOG.info("ClusterSecret {}: {} in {} ms; {}", name, totals, millis, now);
    } else if ((failed > 0 || !counts.isEmpty()) && !now.equals(counts)) {
      LOG.info("ClusterSecret {}: {}", name, now);
    }
    counts = failed == 0 ? "" : now;
  }

  private static void inLines(List<String> names, Consumer<String> log) {
    for (int i = 0; i < names.size(); i += NAMES_IN_A_LINE) {
      log.accept(String.join(", ", names.subList(i, Math.min(names.size(), i + NAMES_IN_A_LINE))));
    }
  }
}
