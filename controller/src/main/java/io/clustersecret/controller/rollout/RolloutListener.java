package io.clustersecret.controller.rollout;

import io.clustersecret.common.consumer.PodView;
import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.kube.ClusterSecretStatus;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.controller.cache.CachedClusterSecret;

/** Hears what the rollout loop does. Each of the last three calls may send one request. */
public interface RolloutListener {
  /** The loop has published a new state for this ClusterSecret. */
  void changed(String clusterSecret);

  void restarted(Workload workload, ObjectName copy);

  void evicted(PodView pod, ObjectName copy);

  /** A person's order has been carried out and stored. */
  void steered(
      CachedClusterSecret clusterSecret, long revision, ClusterSecretStatus.GivenOrder order);
}
