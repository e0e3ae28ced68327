package io.clustersecret.e2e.harness;

import io.clustersecret.certs.CertificateAuthority;
import io.clustersecret.certs.Pem;
import io.clustersecret.certs.ServingCertificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** The values of TLS Secrets, as plain text. */
public final class TlsPairs {
  private TlsPairs() {}

  /** A new pair that is valid for a day, from an hour before this time. */
  public static Map<String, String> issuedAt(Instant time) {
    Duration day = Duration.ofDays(1);
    ServingCertificate issued =
        CertificateAuthority.create("test", time, day).issue(List.of("example.com"), time, day);
    return Map.of("tls.crt", Pem.of(issued.chain()), "tls.key", Pem.of(issued.key()));
  }
}
