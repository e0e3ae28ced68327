package io.clustersecret.certs;

import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides what the keyring should be at a given moment. It makes keys, and does no I/O. */
record Rotation(Hosts hosts, Duration caLifetime, Duration lifetime) {
  /** Certificates are dated in whole seconds, and the last third of their life is for renewal. */
  private static final Duration SHORTEST = Duration.ofSeconds(3);

  private static final Duration LONGEST = Duration.ofDays(36_525);

  Rotation {
    requireSensible("certificate", lifetime);
    requireSensible("CA", caLifetime);
    if (lifetime.compareTo(caLifetime) > 0) {
      throw new IllegalArgumentException(
          "the certificate lifetime (%s) is longer than the CA lifetime (%s)"
              .formatted(spoken(lifetime), spoken(caLifetime)));
    }
  }

  /**
   * The stored keyring, mended from what this replica remembers and renewed where due.
   *
   * @param served what this replica serves now
   */
  Keyring advance(
      Keyring.Parts stored,
      Keyring.Parts remembered,
      @Nullable ServingCertificate served,
      Instant now) {
    // The newer signer wins, so that restoring an old backup of the store does not undo a rotation.
    Optional<CertificateAuthority> current =
        either(stored.signer(), remembered.signer())
            .filter(ca -> Certificates.isValid(ca.certificate(), now))
            .reduce((first, second) -> isNewer(second, first) ? second : first);
    Keyring.Successor next =
        either(stored.next(), remembered.next())
            .filter(each -> Certificates.isValid(each.ca().certificate(), now))
            .filter(each -> current.isEmpty() || isNewer(each.ca(), current.get()))
            .findFirst()
            .map(each -> plausible(each, now))
            .orElse(null);

    CertificateAuthority signer;
    if (next != null && (current.isEmpty() || takesOver(next, current.get(), now))) {
      signer = next.ca();
      next = null;
    } else {
      signer = current.orElseGet(() -> newAuthority(now));
    }
    if (next == null && !now.isBefore(renewal(signer.certificate(), caLifetime))) {
      next = new Keyring.Successor(newAuthority(now), null);
    }

    Set<X509Certificate> bundle = new LinkedHashSet<>(stored.bundle());
    bundle.addAll(remembered.bundle());
    stored.signer().ifPresent(ca -> bundle.add(ca.certificate()));
    bundle.add(signer.certificate());
    if (next != null) {
      bundle.add(next.ca().certificate());
    }
    // No certificate outlives its CA, so clients no longer need a CA that has expired.
    bundle.removeIf(ca -> Certificates.isExpired(ca, now));

    // During a rolling update, replicas may want different hosts. One that already serves a fresh
    // certificate for its own hosts accepts the stored one, or they would keep overwriting each
    // other's.
    boolean servesOurHosts =
        served != null && isForOurHosts(served) && isFresh(served, signer, now);
    ServingCertificate serving =
        either(stored.serving(), remembered.serving())
            .filter(each -> isFresh(each, signer, now) && (servesOurHosts || isForOurHosts(each)))
            .findFirst()
            .orElseGet(() -> signer.issue(hosts, now, lifetime));
    return new Keyring(serving, signer, next, List.copyOf(bundle));
  }

  boolean isForOurHosts(ServingCertificate certificate) {
    return hosts.areThoseOf(certificate.leaf());
  }

  private boolean isFresh(
      ServingCertificate certificate, CertificateAuthority signer, Instant now) {
    X509Certificate leaf = certificate.leaf();
    boolean renewalGainsNothing = signer.expiry(now, lifetime).equals(certificate.notAfter());
    return Certificates.isValid(leaf, now)
        && Certificates.isIssuedBy(leaf, signer.certificate())
        && (now.isBefore(renewal(leaf, lifetime)) || renewalGainsNothing);
  }

  /**
   * Whether the next CA starts to sign. It waits for a third of the time from its publication to
   * the deadline, so that clients get the new bundle and no replica still publishes the old one.
   * The replicas have the other two thirds to change their certificates.
   */
  private boolean takesOver(Keyring.Successor next, CertificateAuthority signer, Instant now) {
    Instant published = next.published();
    if (published == null) {
      return false;
    }
    Instant deadline =
        Collections.min(
            List.of(
                Certificates.notAfter(signer.certificate()),
                renewal(next.ca().certificate(), caLifetime)));
    return !now.isBefore(published.plus(Duration.between(published, deadline).dividedBy(3)));
  }

  /**
   * Drops a time of publication that is outside the CA's validity, or an hour or more in the
   * future.
   */
  private static Keyring.Successor plausible(Keyring.Successor next, Instant now) {
    Instant published = next.published();
    boolean plausible =
        published != null
            && Certificates.isValid(next.ca().certificate(), published)
            && published.isBefore(now.plus(CertificateAuthority.BACKDATING));
    return plausible ? next : new Keyring.Successor(next.ca(), null);
  }

  /** Two thirds through a certificate's life, or through the configured one if that is shorter. */
  private static Instant renewal(X509Certificate certificate, Duration configured) {
    Instant made = Certificates.notBefore(certificate).plus(CertificateAuthority.BACKDATING);
    Duration life = Duration.between(made, Certificates.notAfter(certificate));
    return made.plus(Collections.min(List.of(life, configured)).multipliedBy(2).dividedBy(3));
  }

  private CertificateAuthority newAuthority(Instant now) {
    return CertificateAuthority.create(
        "Self-signed CA " + now.truncatedTo(ChronoUnit.SECONDS), now, caLifetime);
  }

  private static boolean isNewer(CertificateAuthority one, CertificateAuthority other) {
    return Certificates.notBefore(one.certificate())
        .isAfter(Certificates.notBefore(other.certificate()));
  }

  private static <T> Stream<T> either(Optional<T> stored, Optional<T> remembered) {
    return Stream.concat(stored.stream(), remembered.stream());
  }

  private static void requireSensible(String what, Duration lifetime) {
    if (lifetime.compareTo(SHORTEST) < 0 || lifetime.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException(
          "the %s lifetime (%s) must be between 3 seconds and 100 years"
              .formatted(what, spoken(lifetime)));
    }
  }

  private static String spoken(Duration duration) {
    return duration.toString().substring("PT".length()).toLowerCase(Locale.ROOT);
  }
}
