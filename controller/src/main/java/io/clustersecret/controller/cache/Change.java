package io.clustersecret.controller.cache;

import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Place;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Something that a watch or a reply changed in the caches. Null means that it does not exist. */
public sealed interface Change {
  record OfClusterSecret(
      String name, @Nullable CachedClusterSecret before, @Nullable CachedClusterSecret after)
      implements Change {

    /** False for a change that cannot reach the copies, such as one of status. */
    public boolean isNewEdition() {
      return before == null || after == null || !before.edition().equals(after.edition());
    }
  }

  record OfNamespace(String name, @Nullable NamespaceView before, @Nullable NamespaceView after)
      implements Change {}

  /**
   * A Secret or ConfigMap changed. Both are null when a source that is not in the index may have
   * been deleted.
   */
  record OfObject(
      Place place, @Nullable CachedObject before, @Nullable CachedObject after, boolean byUs)
      implements Change {}

  /** A Pod or a workload that uses objects of these names was made, changed or deleted. */
  record OfConsumer(Set<ObjectName> uses) implements Change {}

  /** A watch of Pods or workloads has listed them, has failed, or works again. */
  record OfConsumerWatch() implements Change {}

  /** One of this ClusterSecret's stored revisions was made, changed or deleted. */
  record OfRevision(String clusterSecret) implements Change {}

  /** This ClusterSecret's record was made, changed or removed. */
  record OfRecord(String clusterSecret, boolean removed) implements Change {}

  /** A confined controller has lost or regained its rights in this namespace. */
  record OfRights(String namespace) implements Change {}

  /** A ResourceQuota in this namespace was full, and now has room or is gone. */
  record OfQuota(String namespace) implements Change {}

  /** The Secret that registers this cluster was made, changed or deleted. */
  record OfRegistration(String cluster) implements Change {}

  record OfAccount(String namespace, String name, @Nullable Account before, @Nullable Account after)
      implements Change {}
}
