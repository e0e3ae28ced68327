package io.clustersecret.certs;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A CA and a serving certificate that replicas make, share and renew through a store, with no
 * leader. Not thread-safe.
 *
 * <h2>Stored format</h2>
 *
 * <p>Certificates are PEM, valid from one hour before they were made. Keys are unencrypted PKCS#8
 * PEM. Entries of other names are left as they are.
 *
 * <ul>
 *   <li>{@code tls.crt}, {@code tls.key}: the serving certificate.
 *   <li>{@code ca.crt}: the bundle, every CA that has not expired.
 *   <li>{@code signer.crt}, {@code signer.key}: the CA that signs.
 *   <li>{@code next.crt}, {@code next.key}: its successor, during a rotation only.
 *   <li>{@code next.published}: when a bundle with the successor was first published, in RFC 3339.
 * </ul>
 *
 * <h2>Rotation</h2>
 *
 * <p>The serving certificate is renewed two thirds through its life, and when the hosts change. Two
 * thirds through the CA's life its successor joins the bundle. The successor signs once a third of
 * the time from its publication to the old CA's expiry has passed: normally at seven ninths of that
 * life. A CA leaves the bundle when it expires, and no certificate outlives its CA.
 *
 * <p>A slow replica could overwrite the published bundle with one that lacks the successor. But a
 * replica publishes only a bundle that it has just read and in which no renewal is due, so it read
 * that one before the successor was due. The write does harm only if it arrives after the successor
 * began to sign, a ninth of the CA's life later.
 *
 * <h2>Repair</h2>
 *
 * <p>What is missing or damaged in the store is written back from memory, and made anew only if it
 * is not there either. So to discard a CA, stop every replica before deleting the store.
 */
public final class SelfSignedCertificate implements CertificateSource {
  private static final Logger LOG = LoggerFactory.getLogger(SelfSignedCertificate.class);
  private static final int ATTEMPTS = 6;

  private final CertificateStore store;
  private final TrustPublisher trust;
  private final Rotation rotation;
  private final Clock clock;

  /** The last keyring that was seen in the store. */
  private @Nullable Keyring remembered;

  private @Nullable ServingCertificate served;
  private List<X509Certificate> published = List.of();

  /**
   * Does no I/O.
   *
   * @param hosts DNS names and IP addresses
   * @throws IllegalArgumentException if a host or the lifetimes make no sense
   */
  public SelfSignedCertificate(
      CertificateStore store,
      TrustPublisher trust,
      List<String> hosts,
      Duration caLifetime,
      Duration lifetime,
      Clock clock) {
    this.store = store;
    this.trust = trust;
    this.rotation = new Rotation(Hosts.of(hosts), caLifetime, lifetime);
    this.clock = clock;
  }

  @Override
  public ServingCertificate refresh() throws IOException, GeneralSecurityException {
    Agreed agreed = agree();
    Keyring keyring = agreed.keyring();
    ServingCertificate serving =
        served == null || rotation.isForOurHosts(keyring.serving()) ? keyring.serving() : served;
    try {
      trust.publish(Pem.of(keyring.bundle()));
      published = keyring.bundle();
      recordPublication(agreed);
    } catch (IOException e) {
      // If clients already trust the signer of a new certificate, serve it despite the failure. The
      // old certificate could otherwise expire while publishing keeps failing.
      if (serving.equals(served) || !published.contains(keyring.signer().certificate())) {
        throw e;
      }
      LOG.warn("Could not complete the publication of the CA bundle: {}", e.getMessage());
    }
    served = serving;
    return serving;
  }

  private record Agreed(Keyring keyring, CertificateStore.Stored stored) {}

  /** Reads and writes until a read shows a keyring in which nothing is missing or due. */
  private Agreed agree() throws IOException {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      CertificateStore.Stored stored = store.read().orElse(null);
      Map<String, String> entries = stored == null ? Map.of() : stored.entries();
      Keyring.Parts known = remembered == null ? Keyring.Parts.NONE : remembered.parts();
      boolean unchanged = remembered != null && remembered.entries(entries).equals(entries);
      Keyring.Parts found = unchanged ? known : Keyring.salvage(entries);
      Keyring wanted = rotation.advance(found, known, served, clock.instant());
      Map<String, String> wantedEntries = wanted.entries(entries);
      if (stored != null && wantedEntries.equals(entries)) {
        remembered = wanted;
        return new Agreed(wanted, stored);
      }
      if (store.write(wantedEntries, stored == null ? null : stored.version())) {
        remembered = wanted;
        LOG.info("Stored {}; wrote {}", wanted.serving(), changes(entries, wantedEntries));
      }
    }
    throw new IOException("the stored certificates keep changing: another program may write them");
  }

  /**
   * Stores when the next CA was published, which starts its wait to become the signer. If another
   * replica writes first, the next refresh tries again.
   */
  private void recordPublication(Agreed agreed) throws IOException {
    Keyring keyring = agreed.keyring();
    Keyring.Successor next = keyring.next();
    if (next == null || next.published() != null) {
      return;
    }
    Keyring recorded =
        new Keyring(
            keyring.serving(),
            keyring.signer(),
            new Keyring.Successor(next.ca(), clock.instant()),
            keyring.bundle());
    if (store.write(recorded.entries(agreed.stored().entries()), agreed.stored().version())) {
      remembered = recorded;
      LOG.info(
          "Published the next CA; the present one expires at {}",
          Certificates.notAfter(keyring.signer().certificate()));
    }
  }

  private static List<String> changes(Map<String, String> before, Map<String, String> after) {
    return after.keySet().stream()
        .filter(name -> !Objects.equals(before.get(name), after.get(name)))
        .sorted()
        .toList();
  }
}
