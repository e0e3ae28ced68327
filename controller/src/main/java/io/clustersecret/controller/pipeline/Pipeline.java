package io.clustersecret.controller.pipeline;

import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.outcome.CopyKey;
import io.clustersecret.controller.outcome.Outcomes;
import io.clustersecret.controller.plan.Confirmations;
import io.clustersecret.controller.plan.NamespaceChecks;
import io.clustersecret.controller.plan.PlanStore;
import io.clustersecret.controller.queue.WorkQueue;
import io.clustersecret.controller.source.Bodies;
import java.time.InstantSource;

/** The parts of the controller that the work on copies and rollouts reads from and reports to. */
public record Pipeline(
    Caches caches,
    PlanStore plans,
    Bodies bodies,
    Confirmations confirmations,
    NamespaceChecks namespaceChecks,
    WorkQueue<CopyKey> queue,
    Outcomes outcomes,
    InstantSource clock) {}
