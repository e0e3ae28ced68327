package io.clustersecret.certs;

import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The complete set of keys and certificates that the replicas share. {@link SelfSignedCertificate}
 * states the stored format.
 *
 * @param bundle every CA that clients must trust, the signer and the next one among them
 */
record Keyring(
    ServingCertificate serving,
    CertificateAuthority signer,
    @Nullable Successor next,
    List<X509Certificate> bundle) {
  private static final String SERVING = "tls";
  private static final String SIGNER = "signer";
  private static final String NEXT = "next";
  private static final String PUBLISHED = "next.published";
  private static final String BUNDLE = "ca.crt";

  /** A CA that signs nothing yet, and when it was first known to be in the published bundle. */
  record Successor(CertificateAuthority ca, @Nullable Instant published) {}

  /** The parts of a keyring that could be found. Each may be missing, or out of date. */
  record Parts(
      Optional<ServingCertificate> serving,
      Optional<CertificateAuthority> signer,
      Optional<Successor> next,
      List<X509Certificate> bundle) {
    static final Parts NONE =
        new Parts(Optional.empty(), Optional.empty(), Optional.empty(), List.of());
  }

  Parts parts() {
    return new Parts(Optional.of(serving), Optional.of(signer), Optional.ofNullable(next), bundle);
  }

  /** The entries to store in place of {@code current}. Entries that are not ours are kept. */
  Map<String, String> entries(Map<String, String> current) {
    Map<String, String> entries = new HashMap<>(current);
    entries.keySet().removeAll(Set.of(NEXT + ".crt", NEXT + ".key", PUBLISHED));
    entries.put(BUNDLE, Pem.of(bundle));
    put(entries, SERVING, serving.leaf(), serving.key());
    put(entries, SIGNER, signer.certificate(), signer.key());
    if (next != null) {
      put(entries, NEXT, next.ca().certificate(), next.ca().key());
      if (next.published() != null) {
        entries.put(PUBLISHED, next.published().toString());
      }
    }
    return Map.copyOf(entries);
  }

  private static void put(
      Map<String, String> entries, String name, X509Certificate certificate, PrivateKey key) {
    entries.put(name + ".crt", Pem.of(certificate));
    entries.put(name + ".key", Pem.of(key));
  }

  /**
   * Reads the parts that are intact. A damaged part counts as missing, so {@link Rotation} restores
   * or replaces it.
   */
  static Parts salvage(Map<String, String> entries) {
    return new Parts(
        pair(entries, SERVING),
        authority(entries, SIGNER),
        authority(entries, NEXT).map(ca -> new Successor(ca, published(entries))),
        bundle(entries));
  }

  private static Optional<CertificateAuthority> authority(
      Map<String, String> entries, String name) {
    return pair(entries, name)
        .filter(pair -> pair.leaf().getBasicConstraints() >= 0)
        .filter(pair -> pair.key().getAlgorithm().equals("EC"))
        .map(pair -> new CertificateAuthority(pair.key(), pair.leaf()));
  }

  private static Optional<ServingCertificate> pair(Map<String, String> entries, String name) {
    try {
      PrivateKey key = Pem.privateKey(entries.getOrDefault(name + ".key", ""));
      return Certificates.forKey(key, Pem.certificates(entries.getOrDefault(name + ".crt", "")))
          .stream()
          .findFirst()
          .map(certificate -> new ServingCertificate(key, List.of(certificate)));
    } catch (GeneralSecurityException e) {
      return Optional.empty();
    }
  }

  private static List<X509Certificate> bundle(Map<String, String> entries) {
    try {
      return Pem.certificates(entries.getOrDefault(BUNDLE, ""));
    } catch (GeneralSecurityException e) {
      return List.of();
    }
  }

  private static @Nullable Instant published(Map<String, String> entries) {
    try {
      return Instant.parse(entries.getOrDefault(PUBLISHED, ""));
    } catch (DateTimeParseException e) {
      return null;
    }
  }
}
