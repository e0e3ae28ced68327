package io.clustersecret.common.desire;

import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Interner;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.pki.Certificate;
import io.clustersecret.common.pki.Chain;
import io.clustersecret.common.pki.UnreadableException;
import io.clustersecret.common.rules.Bundles;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the certificates in some data.
 *
 * @param expire the earliest end in {@code tls.crt}, or else when the first bundle has none left
 *     that is valid
 * @param chain that of {@code tls.crt}; null without {@code trustedBy}
 * @param bundles the contents of those that time can change, by key
 */
public record HeldCertificates(
    @Nullable Instant expire, @Nullable Chain chain, Map<String, Set<Certificate>> bundles) {
  public static final HeldCertificates NONE = new HeldCertificates(null, null, Map.of());
  public static final String CHAIN_KEY = "tls.crt";

  public static HeldCertificates of(ClusterSecret clusterSecret, SecretData data) {
    byte[] pem = data.get(CHAIN_KEY);
    Map<String, List<Certificate>> contents = Bundles.contents(clusterSecret, data);
    boolean gated = clusterSecret.safeguards().trustedBy() != null;
    if (pem == null && contents.isEmpty() && !gated) {
      return NONE;
    }
    List<Certificate> chain = pem == null ? List.of() : readable(pem);
    Instant expire =
        (chain.isEmpty()
                ? contents.values().stream()
                    .flatMap(
                        all ->
                            all.stream()
                                .map(Certificate::end)
                                .max(Comparator.naturalOrder())
                                .stream())
                : chain.stream().map(Certificate::end))
            .min(Comparator.naturalOrder())
            .orElse(null);
    // Many bundles hold the same public roots, so equal certificates are shared.
    Map<String, Set<Certificate>> retaining = new HashMap<>();
    Bundles.of(clusterSecret)
        .forEach(
            (key, bundle) -> {
              List<Certificate> held = contents.get(key);
              if ((bundle.retain() != null || bundle.dropExpired()) && held != null) {
                retaining.put(
                    key,
                    held.stream().map(Interner::intern).collect(Collectors.toUnmodifiableSet()));
              }
            });
    return new HeldCertificates(expire, gated ? new Chain(chain) : null, Map.copyOf(retaining));
  }

  /** Empty unless all of it can be read. */
  public static List<Certificate> readable(byte[] pem) {
    try {
      return Certificate.readLeniently(pem);
    } catch (UnreadableException e) {
      return List.of();
    }
  }

  /** Every certificate of {@link #bundles}. */
  public Set<Certificate> anchors() {
    return bundles.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
  }
}
