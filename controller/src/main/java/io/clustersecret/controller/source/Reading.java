package io.clustersecret.controller.source;

import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.rules.Problem;
import java.util.List;
import java.util.Map;

/**
 * What a ClusterSecret's manifest and sources came to at one time.
 *
 * @param sources as the manifest lists them
 * @param versions of the sources that exist
 * @param ownCopies a problem for each source that the ClusterSecret itself wrote
 */
public record Reading(
    List<Source> sources,
    Map<Place, ResourceVersion> versions,
    List<Problem> ownCopies,
    Result result) {

  /** The data, or why there is none. */
  public sealed interface Result {}

  /** {@code skipped} are keys that the manifest names and the copies go without. */
  public record Data(CopyBody body, List<Problem> skipped) implements Result {}

  /** {@code sourceGone} is whether a whole source is missing, not just a key. */
  public record NoData(Explanation why, boolean sourceGone) implements Result {}
}
