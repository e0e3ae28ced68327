package io.clustersecret.common.rules;

import io.clustersecret.common.computed.BundleContext;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.SecretData;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a manifest and its sources come to, for the controller, the webhook and the plugin alike.
 *
 * @param assessment null unless the composition is complete
 * @param sourceType the type that all the sources have; empty if they differ
 * @param changesAt when time alone may change the verdict; null if it never will
 */
public record WantedData(
    Composition composition,
    @Nullable Assessment assessment,
    String sourceType,
    @Nullable Instant changesAt) {

  /**
   * Composes the data, and applies the safeguards that need no earlier data.
   *
   * @param found the data of those sources that exist
   * @param types the types of those sources
   */
  public static WantedData of(
      ClusterSecret clusterSecret,
      Map<Place, SecretData> found,
      Set<String> types,
      BundleContext context) {
    Instant now = context.now();
    String type = types.size() == 1 ? types.iterator().next() : "";
    Composition composition = Composition.of(clusterSecret, found, context);
    if (!(composition instanceof Composition.Complete complete)) {
      return new WantedData(composition, null, type, null);
    }
    DataChecks checks = DataChecks.of(clusterSecret.safeguards(), complete.data(), true, now);
    if (!checks.problems().isEmpty()) {
      return new WantedData(
          new Composition.Rejected(checks.problems()), null, type, checks.changesAt());
    }
    Assessment assessment = Grader.assess(clusterSecret, found, complete.data(), true, now);
    Instant changesAt =
        Stream.of(
                checks.changesAt(),
                assessment.changesAt(),
                Bundles.nextDrop(clusterSecret, complete.data(), now))
            .filter(Objects::nonNull)
            .min(Comparator.naturalOrder())
            .orElse(null);
    return new WantedData(composition, assessment, type, changesAt);
  }
}
