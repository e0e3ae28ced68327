package io.clustersecret.controller.status;

import io.clustersecret.common.consumer.PodView;
import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.Place;
import io.clustersecret.controller.cache.CachedClusterSecret;
import org.jspecify.annotations.Nullable;

/**
 * What an Event says, and of which object. {@code related} is the ClusterSecret of a copy that
 * fails.
 */
record EventDraft(
    Subject subject, boolean warning, String reason, String message, @Nullable Subject related) {
  EventDraft(Subject subject, boolean warning, String reason, String message) {
    this(subject, warning, reason, message, null);
  }

  /** {@code namespace} is null for a cluster-scoped object. */
  record Subject(
      String apiVersion,
      String kind,
      @Nullable String namespace,
      String name,
      @Nullable String uid) {

    static Subject of(CachedClusterSecret clusterSecret) {
      return new Subject(
          "clustersecret.io/v1",
          "ClusterSecret",
          null,
          clusterSecret.name(),
          clusterSecret.edition().uid());
    }

    static Subject ofClusterSecret(String name) {
      return new Subject("clustersecret.io/v1", "ClusterSecret", null, name, null);
    }

    static Subject of(NamespaceView namespace) {
      return new Subject("v1", "Namespace", null, namespace.name(), namespace.uid());
    }

    static Subject of(Workload workload) {
      return new Subject(
          workload.kind().group() + "/v1",
          workload.kind().name(),
          workload.namespace(),
          workload.name(),
          workload.uid());
    }

    static Subject of(PodView pod) {
      return new Subject("v1", "Pod", pod.namespace(), pod.name(), pod.uid());
    }

    /** The object need not exist. */
    static Subject of(Place place) {
      return new Subject("v1", place.kind().toString(), place.namespace(), place.name(), null);
    }
  }
}
