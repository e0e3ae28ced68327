package io.clustersecret.controller.rollout;

import io.clustersecret.common.consumer.PodView;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a rollout does next.
 *
 * @param record null if there is none
 * @param clears whether the record is up to date. It is then stored, and says what goes out
 * @param consumers how each stands
 * @param retries the namespaces whose failed write is to be tried now
 * @param podCheck null unless a yes waits for it
 * @param wakeAt when time alone calls for another decision; null for never
 */
record RolloutStep(
    @Nullable RolloutRecord record,
    boolean clears,
    List<ConsumerState> consumers,
    List<ConsumerState> restarts,
    List<PodView> evictions,
    List<String> retries,
    @Nullable PodCheck podCheck,
    StageReport stageReport,
    ConsumerReport consumerReport,
    @Nullable Instant wakeAt) {

  /** This step with its record as it was stored. {@code saved} is null if it was not to be. */
  RolloutStep with(@Nullable RolloutRecord saved) {
    return saved == null
        ? this
        : new RolloutStep(
            saved,
            clears,
            consumers,
            restarts,
            evictions,
            retries,
            podCheck,
            stageReport,
            consumerReport,
            wakeAt);
  }

  /** False if it begins a revision, so that the next step will know more of the consumers. */
  boolean isSteady(Observation seen) {
    RolloutRecord last = seen.stored().record();
    return record == null || (last != null && last.number() == record.number());
  }

  /** The record that says what goes out; null if nothing may. */
  @Nullable RolloutRecord clearance() {
    return clears ? record : null;
  }

  /**
   * Make sure that the watch has delivered what the Pods of these namespaces did up to that time.
   */
  record PodCheck(Set<String> namespaces, Instant upTo) {}
}
