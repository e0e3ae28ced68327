package io.clustersecret.common.desire;

import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.model.ConflictPolicy;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.Place;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The part of a plan that is the same in every namespace: the copies' name, their owner, and which
 * objects the ClusterSecret may take over.
 *
 * @param target null if that is unknown, as for an invalid or deleted ClusterSecret
 * @param sources the ClusterSecret never writes or deletes these, whatever marks they carry
 * @param uid the ClusterSecret's UID; null if it is frozen or deleted, and so creates and updates
 *     nothing
 * @param orphans whether the copies should have no ownerReference
 */
public record CopySpec(
    String clusterSecret,
    @Nullable ObjectName target,
    Set<Place> sources,
    @Nullable String uid,
    boolean orphans,
    ConflictPolicy conflictPolicy,
    List<String> serviceAccounts) {

  /** For a ClusterSecret that writes nothing. */
  static CopySpec idle(String clusterSecret, Set<Place> sources, boolean orphans) {
    return new CopySpec(
        clusterSecret, null, sources, null, orphans, ConflictPolicy.Skip, List.of());
  }

  /** The UID for the copies' ownerReference; null if they are to have none. */
  public @Nullable String ownerUid() {
    return orphans ? null : uid;
  }

  /** Whether the copy's ownerReference follows {@code deletionPolicy}. */
  public boolean isOwnedRight(CachedObject copy) {
    String held = copy.marks().referenceUid();
    return orphans ? held == null : uid == null || uid.equals(held);
  }

  public boolean isPullSecretOf(String serviceAccount) {
    return serviceAccounts.contains("*") || serviceAccounts.contains(serviceAccount);
  }
}
