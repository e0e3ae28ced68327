package io.clustersecret.common.rules;

import io.clustersecret.common.model.Safeguards;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.pki.UnreadableException;
import io.clustersecret.common.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of the safeguards that demand something of all data, whatever came before it: {@code
 * requiredKeys} and {@code validCertificate: true}.
 *
 * @param changesAt when time alone will change the answer; null if it never will
 */
record DataChecks(List<Problem> problems, @Nullable Instant changesAt) {
  /** Unless {@code whole}, a source may still give the keys that the data lacks. */
  static DataChecks of(Safeguards safeguards, SecretData data, boolean whole, Instant now) {
    List<Problem> problems = new ArrayList<>();
    for (String key : safeguards.requiredKeys()) {
      byte[] value = data.get(key);
      if (value == null ? whole : Text.isBlank(value)) {
        problems.add(
            new Problem(
                "safeguards.requiredKeys",
                "the key "
                    + Text.quote(key)
                    + (value == null ? " is missing" : " is empty")
                    + "; give it a value"));
      }
    }
    if (safeguards.validCertificate() != Safeguards.ValidCertificate.ALWAYS
        || (!whole && data.get(CertificateCheck.CERTIFICATE) == null)) {
      return new DataChecks(problems, null);
    }
    DataChecks certificate = ofCertificate(data, now);
    problems.addAll(certificate.problems());
    return new DataChecks(problems, certificate.changesAt());
  }

  private static DataChecks ofCertificate(SecretData data, Instant now) {
    String name = CertificateCheck.CERTIFICATE;
    byte[] pem = data.get(name);
    if (pem == null || Text.isBlank(pem)) {
      return failure(
          name, "is " + (pem == null ? "missing" : "empty") + "; give a PEM certificate", null);
    }
    CertificateCheck check;
    try {
      check = CertificateCheck.of(pem, true, now);
    } catch (UnreadableException e) {
      return failure(name, e.getMessage(), null);
    }
    byte[] key = data.get(CertificateCheck.KEY);
    String ofKey = key == null ? null : check.flawOfPrivateKey(key, name);
    if (ofKey != null) {
      return failure(CertificateCheck.KEY, ofKey, null);
    }
    String ofDates = check.flawOfDates(now);
    Instant start = check.dated().start();
    return ofDates == null
        ? new DataChecks(List.of(), check.dated().end())
        : failure(name, ofDates, now.isBefore(start) ? start : null);
  }

  private static DataChecks failure(String key, String flaw, @Nullable Instant until) {
    return new DataChecks(
        List.of(new Problem("safeguards.validCertificate", key + " " + flaw)), until);
  }
}
