package io.clustersecret.cli.holders;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.clustersecret.common.copy.DataAge;
import io.clustersecret.common.model.Place;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One holder, as it is printed.
 *
 * @param clusterSecret null for a source, and in an answer about one ClusterSecret
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record HolderRow(
    String namespace,
    String kind,
    String name,
    @Nullable String clusterSecret,
    boolean duplicate,
    String since,
    @Nullable String changedAt,
    Map<String, Holder.User> users) {
  static HolderRow of(
      Holder holder, @Nullable String clusterSecret, Map<String, Holder.User> users) {
    Place place = holder.place();
    DataAge age = holder.age();
    return new HolderRow(
        place.namespace(),
        place.kind().toString(),
        place.name(),
        clusterSecret,
        holder.duplicate(),
        Instant.ofEpochSecond(age.createdSecond()).toString(),
        age.exact() ? age.since().instant().truncatedTo(ChronoUnit.SECONDS).toString() : null,
        users);
  }
}
