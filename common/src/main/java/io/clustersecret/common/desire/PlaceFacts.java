package io.clustersecret.common.desire;

import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.model.Place;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one place at which a ClusterSecret has or wants a copy.
 *
 * @param existing the object that is there, if one is
 * @param superseded whether the ClusterSecret has its copy in that namespace under another name or
 *     kind
 * @param anyonesSource whether some ClusterSecret reads that object
 * @param ownerExists whether the ClusterSecret that the object's marks name as its owner exists
 * @param heir the ClusterSecret that takes this copy over, when several wait for each other's old
 *     names, as after two {@code target.name}s are swapped; otherwise null
 */
public record PlaceFacts(
    CopySpec copySpec,
    Place place,
    @Nullable CachedObject existing,
    boolean superseded,
    boolean anyonesSource,
    boolean ownerExists,
    @Nullable String heir) {

  /** Whether an object is there that only {@code Replace} or {@code Adopt} may take. */
  public boolean isForeign() {
    String name = copySpec.clusterSecret();
    return existing != null
        && !existing.isCopyOf(name)
        && !existing.marks().isAdoptableBy(name)
        && !name.equals(heir);
  }
}
