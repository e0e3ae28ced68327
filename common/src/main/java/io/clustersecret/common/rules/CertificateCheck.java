package io.clustersecret.common.rules;

import io.clustersecret.common.computed.ComputeException;
import io.clustersecret.common.computed.KeyPairs;
import io.clustersecret.common.computed.KeyUse;
import io.clustersecret.common.computed.PemCertificates;
import io.clustersecret.common.model.SecretData;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The safeguard {@code validCertificate}. */
final class CertificateCheck {
  static final String CERTIFICATE = "tls.crt";
  private static final String FIELD = "safeguards.validCertificate";
  private static final String KEY = "tls.key";

  private CertificateCheck() {}

  /**
   * Only the first certificate's dates count: a chain may rightly end in a root that has expired.
   */
  static DataChecks of(SecretData data, Instant now) {
    byte[] pem = data.get(CERTIFICATE);
    if (pem == null || pem.length == 0) {
      return failure(
          "tls.crt is " + (pem == null ? "missing" : "empty") + "; give a PEM certificate", null);
    }
    X509Certificate leaf;
    try {
      leaf = PemCertificates.firstOfChain(pem, new KeyUse(CERTIFICATE, FIELD, ""));
      byte[] key = data.get(KEY);
      if (key != null && !KeyPairs.matches(key, new KeyUse(KEY, FIELD, ""), leaf)) {
        return failure(
            "tls.key does not belong to the first certificate in tls.crt; give a matching pair, with the server's own certificate first",
            null);
      }
    } catch (ComputeException e) {
      return failure(e.getMessage(), null);
    }
    Instant start = leaf.getNotBefore().toInstant();
    Instant end = leaf.getNotAfter().toInstant();
    if (now.isBefore(start)) {
      return failure(
          "the certificate in tls.crt is not valid until " + start + "; wait, or give another",
          start);
    }
    return now.isBefore(end)
        ? new DataChecks(List.of(), end)
        : failure("the certificate in tls.crt expired at " + end + "; renew it", null);
  }

  private static DataChecks failure(String message, @Nullable Instant until) {
    return new DataChecks(List.of(new Problem(FIELD, message)), until);
  }
}
