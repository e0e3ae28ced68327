package io.clustersecret.controller.source;

import io.clustersecret.common.copy.DataAge;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.pki.Certificate;
import io.clustersecret.common.rules.Assessment;
import io.clustersecret.common.rules.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The result of reading a ClusterSecret's manifest and sources once.
 *
 * @param sources as the manifest lists them
 * @param versions of the sources that exist
 * @param ages of the sources that have the copies' kind and name, if the ClusterSecret has {@code
 *     rollout}
 * @param ownCopies a problem for each source that the ClusterSecret itself wrote
 * @param holdsFor the time until a certificate becomes valid or expires, or a failed read is due
 *     again; null if time changes nothing
 */
public record Reading(
    List<Source> sources,
    Map<Place, ResourceVersion> versions,
    Map<Place, DataAge> ages,
    List<Problem> ownCopies,
    Result result,
    @Nullable Duration holdsFor) {

  public Reading rejected(String why) {
    return withheld(new Explanation(ReadyReason.DataRejected, why));
  }

  public Reading withheld(Explanation why) {
    return new Reading(sources, versions, ages, ownCopies, new NoData(why, false), holdsFor);
  }

  /** For a reading with data, under stages. */
  public Reading waiting(Explanation why) {
    Data data = (Data) result;
    return new Reading(
        sources,
        versions,
        ages,
        ownCopies,
        new Data(data.body(), data.assessment(), data.warnings(), data.bundleInputs(), why),
        holdsFor);
  }

  /** It holds no longer than until this time, if there is one. */
  public Reading holdingUntil(@Nullable Instant end, Instant now) {
    return end == null
        ? this
        : new Reading(
            sources, versions, ages, ownCopies, result, atMost(Duration.between(now, end)));
  }

  /** As status spells them. */
  public Map<String, String> versionsAsText() {
    Map<String, String> text = new HashMap<>();
    versions.forEach((place, at) -> text.put(place.toString(), at.toString()));
    return Map.copyOf(text);
  }

  /** For a reading with data: it gets one more warning, and holds for no longer than the limit. */
  public Reading warningOf(Problem warning, Duration limit) {
    Data data = (Data) result;
    List<Problem> warnings = Stream.concat(data.warnings().stream(), Stream.of(warning)).toList();
    return new Reading(
        sources,
        versions,
        ages,
        ownCopies,
        new Data(data.body(), data.assessment(), warnings, data.bundleInputs(), data.waits()),
        atMost(limit));
  }

  private Duration atMost(Duration limit) {
    return holdsFor == null || limit.compareTo(holdsFor) < 0 ? limit : holdsFor;
  }

  /** The data, or why there is none. */
  public sealed interface Result {}

  /**
   * The data.
   *
   * @param warnings for Ready's message, such as a named key that the copies go without
   * @param bundleInputs the certificates that each bundle has from its inputs, if the reader asked
   * @param waits why it may not become a revision yet; null if it may
   */
  public record Data(
      CopyBody body,
      Assessment assessment,
      List<Problem> warnings,
      Map<String, Set<Certificate>> bundleInputs,
      @Nullable Explanation waits)
      implements Result {}

  /** {@code sourceGone} is whether a whole source is missing, not just a key. */
  public record NoData(Explanation why, boolean sourceGone) implements Result {}
}
