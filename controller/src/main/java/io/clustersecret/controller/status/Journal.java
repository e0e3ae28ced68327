package io.clustersecret.controller.status;

import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Reason;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.text.Text;
import io.clustersecret.controller.outcome.Rollout;
import io.clustersecret.controller.outcome.Tally;
import io.clustersecret.controller.plan.Planned;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs what is new about one ClusterSecret: a failure once, however many copies and retries it has.
 */
final class Journal {
  private static final Logger LOG = LoggerFactory.getLogger(Journal.class);

  private final String name;
  private Set<Explanation> told = Set.of();
  private List<Problem> skipped = List.of();
  private boolean straysTold;

  Journal(String name) {
    this.name = name;
  }

  void note(Planned planned, Tally tally) {
    Plan plan = planned.plan();
    if (plan.supply() instanceof Supply.Available) {
      planned.skipped().stream()
          .filter(problem -> !skipped.contains(problem))
          .forEach(
              problem -> LOG.warn("ClusterSecret {}: {}; the copies go without it", name, problem));
      skipped = planned.skipped();
    }
    Map<Explanation, List<String>> current = new LinkedHashMap<>();
    // Suspension is the reason in status, but a missing source is worth a line all the same.
    Explanation general =
        plan.supply() instanceof Supply.Withheld withheld ? withheld.why() : plan.standstill();
    if (general != null) {
      current.put(general, List.of());
    }
    current
        .keySet()
        .removeIf(why -> why.reason() == Reason.Syncing || why.reason() == Reason.Suspended);
    tally
        .failures()
        .forEach(
            (namespace, why) ->
                current.computeIfAbsent(why, key -> new ArrayList<>()).add(namespace));
    current.forEach(
        (why, namespaces) -> {
          if (!told.contains(why)) {
            String where = namespaces.isEmpty() ? "" : " in " + Text.some(namespaces);
            LOG.warn("ClusterSecret {}: {}{}: {}", name, why.reason(), where, why.message());
          }
        });
    Set<Explanation> standing = new HashSet<>(current.keySet());
    if (tally.pending() > 0) {
      // A failure that is being tried again is not over.
      standing.addAll(told);
    }
    told = standing;
    if (!straysTold && !tally.strays().isEmpty()) {
      straysTold = true;
      LOG.info(
          "ClusterSecret {}: the Python operator left {} in namespaces that are not selected, where they stay until you delete them: {}",
          name,
          Text.count(tally.strays().size(), "copy"),
          Text.some(tally.strays()));
    }
  }

  static void rolledOut(String name, Rollout rollout) {
    LOG.info("ClusterSecret {}: {} in {} ms", name, rollout, rollout.duration().toMillis());
  }
}
