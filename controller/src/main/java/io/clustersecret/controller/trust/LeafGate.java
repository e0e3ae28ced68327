package io.clustersecret.controller.trust;

import io.clustersecret.common.pki.Certificate;
import io.clustersecret.common.pki.Chain;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a {@code tls.crt} may replace the present one. No I/O.
 *
 * @param trustedBy the name of the ClusterSecret with the bundle
 * @param flaw why that one can vouch for nothing; null if it can
 */
record LeafGate(String trustedBy, Anchors bundle, @Nullable String flaw, Instant now) {
  /** Why it must wait; empty if it may go out. */
  Optional<String> objection(Chain wanted, Chain present) {
    Instant deadline = present.lastTenth(bundle.all(), now);
    if (wanted.equals(present) || !now.isBefore(deadline) || isSafe(wanted, present)) {
      return Optional.empty();
    }
    return Optional.of(
        "the copies keep their tls.crt until "
            + deadline.truncatedTo(ChronoUnit.SECONDS)
            + " at the latest, since "
            + lack(wanted));
  }

  /**
   * Whether clients that trust the present one are known to trust the other, or nothing would be
   * lost.
   */
  boolean isSafe(Chain other, Chain present) {
    if (bundle.all().isEmpty()) {
      return other.claimsSameRootAs(present, now);
    }
    Set<Certificate> relied = present.anchorsIn(bundle.all(), now);
    Set<Certificate> known = new HashSet<>(bundle.delivered());
    // A cross-signed one reaches a new root too, but clients may trust it only by the old.
    if (!present.isTrustedBy(known, bundle.all(), now)) {
      known.addAll(relied);
    }
    return relied.isEmpty() || other.isTrustedBy(known, bundle.all(), now);
  }

  /** When time alone may end the wait. */
  Instant nextLook(Chain wanted, Chain present) {
    Stream<Instant> dates =
        Stream.of(bundle.all(), wanted.certificates(), present.certificates())
            .flatMap(Collection::stream)
            .flatMap(each -> Stream.of(each.start(), each.end()));
    return Stream.concat(dates, Stream.of(present.lastTenth(bundle.all(), now)))
        .filter(now::isBefore)
        .min(Comparator.naturalOrder())
        .orElseThrow();
  }

  private String lack(Chain wanted) {
    Certificate top = wanted.top(now);
    if (top == null) {
      return "the new one is missing or cannot be read; give it as PEM certificates";
    }
    if (flaw != null) {
      return "nothing vouches for the new one's issuer, " + top.issuerInWords() + ": " + flaw;
    }
    Set<Certificate> missing = wanted.anchorsIn(bundle.all(), now);
    missing.removeAll(bundle.delivered());
    return missing.isEmpty()
        ? "the ClusterSecret "
            + trustedBy
            + " has no valid certificate of the new one's issuer, "
            + top.issuerInWords()
            + "; add it to that bundle's inputs, or if it is an intermediate, to tls.crt"
        : "the ClusterSecret "
            + trustedBy
            + " has yet to deliver the certificate "
            + missing.iterator().next().inWords();
  }
}
