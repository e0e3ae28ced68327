package io.clustersecret.common.rules;

import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Safeguards;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The result of checking some data against the safeguards at one time.
 *
 * @param changesAt when time alone will change the answer; null if it never will
 */
public record DataChecks(List<Problem> problems, @Nullable Instant changesAt) {
  /** Checks all the data that the copies would hold. An incomplete composition is not checked. */
  public static DataChecks of(Safeguards safeguards, Composition composition, Instant now) {
    return composition instanceof Composition.Complete complete
        ? check(safeguards, complete.data(), true, now)
        : new DataChecks(List.of(), null);
  }

  /** All that is wrong with a manifest's own values, whatever its sources may hold. */
  public static List<Problem> problemsOfManifest(ClusterSecret clusterSecret, Instant now) {
    List<Problem> problems = Composition.foreseeable(clusterSecret);
    return problems.isEmpty() ? ofInline(clusterSecret, now).problems() : problems;
  }

  /** Checks only the values that need no source. */
  public static DataChecks ofInline(ClusterSecret clusterSecret, Instant now) {
    if (clusterSecret.safeguards().equals(Safeguards.NONE)) {
      return new DataChecks(List.of(), null);
    }
    SecretData data = Output.of(clusterSecret, clusterSecret.inline(), Set.of()).data();
    return check(clusterSecret.safeguards(), data, clusterSecret.sources().isEmpty(), now);
  }

  private static DataChecks check(
      Safeguards safeguards, SecretData data, boolean whole, Instant now) {
    List<Problem> problems = new ArrayList<>();
    for (String key : safeguards.requiredKeys()) {
      byte[] value = data.get(key);
      if (value == null ? whole : value.length == 0) {
        problems.add(
            new Problem(
                "safeguards.requiredKeys",
                "the key "
                    + Text.quote(key)
                    + (value == null ? " is missing" : " is empty")
                    + "; give it a value"));
      }
    }
    if (!safeguards.validCertificate()
        || (!whole && data.get(CertificateCheck.CERTIFICATE) == null)) {
      return new DataChecks(problems, null);
    }
    DataChecks certificate = CertificateCheck.of(data, now);
    problems.addAll(certificate.problems());
    return new DataChecks(problems, certificate.changesAt());
  }

  /** The composition, or its rejection if these checks of its data have failed. */
  public Composition appliedTo(Composition composition) {
    return problems.isEmpty() ? composition : new Composition.Rejected(problems);
  }
}
