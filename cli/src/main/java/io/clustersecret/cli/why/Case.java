package io.clustersecret.cli.why;

import io.clustersecret.common.desire.Action;
import io.clustersecret.common.desire.Decision;
import io.clustersecret.common.desire.DesiredState;
import io.clustersecret.common.desire.PlaceFacts;
import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Outline;
import org.jspecify.annotations.Nullable;

/**
 * One ClusterSecret in one namespace, as the controller would judge it.
 *
 * @param outline null if the ClusterSecret is invalid or gone
 * @param facts what is known of the one place that this case is about
 */
record Case(
    @Nullable Outline outline,
    Plan plan,
    NamespaceView namespace,
    PlaceFacts facts,
    ClusterSecretStatus status) {
  DesiredState desire() {
    return plan.desireIn(namespace);
  }

  Action action() {
    return Decision.decide(desire(), facts);
  }

  String name() {
    return plan.copySpec().clusterSecret();
  }
}
