package io.clustersecret.common.rules;

import io.clustersecret.common.computed.BundleContext;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Safeguards;
import io.clustersecret.common.model.SecretData;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What admission refuses of the values in a manifest, whatever its sources may hold. */
public final class InlineValues {
  private InlineValues() {}

  /**
   * Checks only what an edit changes. Otherwise a certificate that has expired since would block
   * every edit.
   *
   * @param old null for a new ClusterSecret, and if the stored one is invalid
   */
  public static List<Problem> check(ClusterSecret next, @Nullable ClusterSecret old, Instant now) {
    boolean sameData = old != null && givesSameData(old, next);
    if (!sameData || (old != null && !hasSameShape(old, next))) {
      List<Problem> problems = Composition.foreseeable(next);
      if (!problems.isEmpty()) {
        return problems;
      }
    }
    if (sameData && old != null && demandsTheSame(old.safeguards(), next.safeguards())) {
      return List.of();
    }
    SecretData data = outputOf(next);
    List<Problem> problems =
        DataChecks.of(next.safeguards(), data, next.sources().isEmpty(), now).problems();
    if (!problems.isEmpty() || old == null) {
      return problems;
    }
    return assess(next, data, now).lossesSince(assess(old, outputOf(old), now).soundness(null));
  }

  private static boolean givesSameData(ClusterSecret one, ClusterSecret other) {
    return one.inline().equals(other.inline())
        && one.computed().equals(other.computed())
        && one.sources().equals(other.sources())
        && Objects.equals(one.target().keys(), other.target().keys());
  }

  private static boolean hasSameShape(ClusterSecret one, ClusterSecret other) {
    return one.type().equals(other.type()) && one.target().kind() == other.target().kind();
  }

  private static boolean demandsTheSame(Safeguards old, Safeguards next) {
    return old.requiredKeys().equals(next.requiredKeys())
        && old.validCertificate() == next.validCertificate();
  }

  private static SecretData outputOf(ClusterSecret clusterSecret) {
    return Output.of(clusterSecret, clusterSecret.inline(), Set.of(), BundleContext.NONE).data();
  }

  private static Assessment assess(ClusterSecret clusterSecret, SecretData data, Instant now) {
    return Grader.assess(clusterSecret, Map.of(), data, clusterSecret.sources().isEmpty(), now);
  }
}
