package io.clustersecret.common.rules;

import io.clustersecret.common.pki.Certificate;
import io.clustersecret.common.pki.KeyPairs;
import io.clustersecret.common.pki.UnreadableException;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a value is worth as PEM certificates, read as strictly as Go and OpenSSL read them. Each
 * flaw continues a sentence that names the key.
 */
record CertificateCheck(List<Certificate> certificates, Certificate dated) {
  static final String CERTIFICATE = "tls.crt";
  static final String KEY = "tls.key";

  /**
   * In a chain, only the first certificate's dates count, since it may rightly end in a root that
   * has expired. A bundle of CAs is in date while any of them is.
   */
  static CertificateCheck of(byte[] pem, boolean isChain, Instant now) throws UnreadableException {
    List<Certificate> all = Certificate.readStrictly(pem);
    Certificate first = all.get(0);
    if (isChain || (all.size() > 1 && first.isIssuedBy(all.get(1)))) {
      return new CertificateCheck(all, first);
    }
    return ofBundle(all, now);
  }

  /** Reads as a truststore does. Empty if that finds no certificate whose dates we can tell. */
  static Optional<CertificateCheck> ofBundle(byte[] value, Instant now) {
    try {
      List<Certificate> all = Certificate.readLeniently(value);
      return all.isEmpty() ? Optional.empty() : Optional.of(ofBundle(all, now));
    } catch (UnreadableException e) {
      return Optional.empty();
    }
  }

  private static CertificateCheck ofBundle(List<Certificate> all, Instant now) {
    return new CertificateCheck(
        all,
        Collections.max(
            all,
            Comparator.comparing((Certificate each) -> each.isValidAt(now))
                .thenComparing(Certificate::end)));
  }

  @Nullable String flawOfDates(Instant now) {
    if (now.isBefore(dated.start())) {
      return "has a certificate that is not valid until "
          + dated.start()
          + "; wait, or give another";
    }
    return dated.isValidAt(now)
        ? null
        : "has a certificate that expired at " + dated.end() + "; renew it";
  }

  /** {@code name} is that of the key with these certificates. */
  @Nullable String flawOfPrivateKey(byte[] pem, String name) {
    try {
      return KeyPairs.matches(pem, certificates.get(0))
          ? null
          : "does not belong to the first certificate in "
              + name
              + "; give a matching pair, with the server's own certificate first";
    } catch (UnreadableException e) {
      return e.getMessage();
    }
  }
}
