package io.clustersecret.controller.rollout;

import io.clustersecret.common.desire.Payload;
import io.clustersecret.common.time.Moment;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Edition;
import io.clustersecret.controller.outcome.Tally;
import io.clustersecret.controller.plan.Clearance;
import io.clustersecret.controller.plan.Staging;
import io.clustersecret.controller.plan.VersionedPlan;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The state that the rollout loop publishes for each ClusterSecret. The planner and status only
 * read it.
 */
public final class RolloutStates implements Staging {
  /**
   * One ClusterSecret's.
   *
   * @param wanted the data that the reports are about; null if there was none
   * @param asOf that of the outcomes behind the reports; NEVER if those have yet to follow the
   *     clearance
   * @param clearance null without stages, and while no data may go out
   * @param olderDigest of the older revision, while some namespace may still be given it; otherwise
   *     null
   */
  record State(
      Edition edition,
      @Nullable Payload wanted,
      Moment asOf,
      @Nullable Clearance clearance,
      @Nullable String olderDigest,
      StageReport stages,
      ConsumerReport consumers) {}

  /** What status should say. It is not {@code settled} while the loop is about to know better. */
  public record Report(StageReport stages, ConsumerReport consumers, boolean settled) {}

  private final Map<String, State> states = new ConcurrentHashMap<>();

  @Override
  public @Nullable Clearance clearanceOf(String name, Edition edition) {
    State state = states.get(name);
    return state != null && state.edition().equals(edition) ? state.clearance() : null;
  }

  @Override
  public boolean stillServes(CachedClusterSecret cached, Payload payload) {
    State state = states.get(cached.name());
    return state != null
        && state.edition().uid().equals(cached.edition().uid())
        && payload.content().digest().equals(state.olderDigest());
  }

  /** Empty until the loop has seen this plan's edition and data. */
  public Optional<Report> reportOn(VersionedPlan planned, Tally tally) {
    State state = states.get(planned.name());
    if (state == null
        || !state.edition().equals(planned.edition())
        || !Objects.equals(state.wanted(), wantedBy(planned))) {
      return Optional.empty();
    }
    boolean current = state.asOf().equals(tally.asOf());
    ConsumerReport consumers = current ? state.consumers() : state.consumers().outdated();
    return Optional.of(
        new Report(
            state.stages(),
            consumers,
            current && consumers.verdict() != ConsumerReport.Summary.Checking));
  }

  static @Nullable Payload wantedBy(VersionedPlan planned) {
    return planned.offer() == null ? null : planned.offer().payload();
  }

  @Nullable State get(String name) {
    return states.get(name);
  }

  void put(String name, State state) {
    states.put(name, state);
  }

  void remove(String name) {
    states.remove(name);
  }
}
