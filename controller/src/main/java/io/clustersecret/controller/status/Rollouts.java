package io.clustersecret.controller.status;

import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.RolloutPolicy;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.plan.Planned;
import io.clustersecret.controller.restart.Consumers;
import io.clustersecret.controller.stage.Observations;
import java.time.InstantSource;
import java.util.List;

/** Gathers what status says of stages and consumers. */
public final class Rollouts {
  private final Consumers consumers;
  private final Observations observations;
  private final InstantSource serverClock;

  public Rollouts(Consumers consumers, Observations observations, InstantSource serverClock) {
    this.consumers = consumers;
    this.observations = observations;
    this.serverClock = serverClock;
  }

  /**
   * Call after reading the tally, so that the consumers are judged against every write that it
   * counts.
   */
  RolloutStatus of(Definition definition, Planned planned, ClusterSecretStatus stored) {
    RolloutPolicy policy = definition.rollout();
    StageStatus stages =
        StageStatus.of(
            planned.revisions(),
            policy == null ? List.of() : policy.stages(),
            observations.evidence(definition),
            stored,
            serverClock.instant());
    // An invalid ClusterSecret keeps the condition, so that nobody reads its absence as "no
    // consumer is stale".
    boolean asked =
        policy != null
            || (definition.outline() == null && stored.condition(ConsumerStatus.TYPE).isPresent());
    return new RolloutStatus(
        stages, asked ? ConsumerStatus.of(consumers.sight(), consumers.of(definition)) : null);
  }
}
