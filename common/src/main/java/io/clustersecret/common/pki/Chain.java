package io.clustersecret.common.pki;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A server's certificate with those that it sends along. Trust goes by signatures and issuers'
 * dates.
 */
public final class Chain {
  /** Far more than a real chain has. Each pair of certificates can cost a signature check. */
  private static final int LONGEST = 10;

  private final List<Certificate> certificates;

  /** For each pair of a certificate and a possible issuer, whether the signature is right. */
  private final Map<List<Certificate>, Boolean> signed = new ConcurrentHashMap<>(0);

  /**
   * The server's own comes first. It is empty for a {@code tls.crt} that is missing or cannot be
   * read.
   */
  public Chain(List<Certificate> certificates) {
    this.certificates = certificates.stream().limit(LONGEST).toList();
  }

  public List<Certificate> certificates() {
    return certificates;
  }

  /**
   * When the last tenth of its life begins. That life ends early if it would lose this bundle's
   * trust before.
   */
  public Instant lastTenth(Set<Certificate> bundle, Instant now) {
    if (certificates.isEmpty()) {
      return Instant.EPOCH;
    }
    Certificate leaf = certificates.get(0);
    Instant end =
        anchorsIn(bundle, now).isEmpty()
            ? leaf.end()
            : climb(bundle, now).stream()
                .map(Certificate::end)
                .sorted()
                .filter(time -> time.equals(leaf.end()) || anchorsIn(bundle, time).isEmpty())
                .findFirst()
                .orElseThrow();
    return end.minus(Duration.between(leaf.start(), end).dividedBy(10));
  }

  /**
   * Whether it needs no trust that the other does not need: it names the same issuers, or has
   * expired.
   */
  public boolean isCoveredBy(Chain other, Instant now) {
    return certificates.isEmpty()
        || !now.isBefore(certificates.get(0).end())
        || (claimsSameRootAs(other, now)
            && certificates.get(0).claimsSameIssuerAs(other.certificates.get(0)));
  }

  /** The certificates of this bundle to which it chains. */
  public Set<Certificate> anchorsIn(Collection<Certificate> bundle, Instant now) {
    Set<Certificate> anchors = climb(bundle, now);
    anchors.removeIf(each -> !bundle.contains(each));
    return anchors;
  }

  /**
   * Whether this part of a bundle is enough to trust it. An intermediate is not, where the whole
   * bundle has its root, since OpenSSL trusts a chain only up to a root.
   */
  public boolean isTrustedBy(Set<Certificate> part, Set<Certificate> whole, Instant now) {
    Set<Certificate> anchors = anchorsIn(part, now);
    return anchors.stream().anyMatch(Certificate::isSelfIssued)
        || (!anchors.isEmpty()
            && anchorsIn(whole, now).stream().noneMatch(Certificate::isSelfIssued));
  }

  /**
   * The last certificate that the chain itself leads to, whose issuer a bundle must have. Null if
   * it is empty.
   */
  public @Nullable Certificate top(Instant now) {
    return climb(List.of(), now).stream().reduce((lower, higher) -> higher).orElse(null);
  }

  /** Whether both say that they are from one root. Only a bundle with that root could prove it. */
  public boolean claimsSameRootAs(Chain other, Instant now) {
    Certificate mine = top(now);
    Certificate theirs = other.top(now);
    return mine != null
        && theirs != null
        && (mine.equals(theirs) || mine.claimsSameIssuerAs(theirs));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Chain that && certificates.equals(that.certificates);
  }

  @Override
  public int hashCode() {
    return certificates.hashCode();
  }

  /** The server's certificate and every issuer above it, the nearest first. */
  private Set<Certificate> climb(Collection<Certificate> bundle, Instant now) {
    Set<Certificate> reached = new LinkedHashSet<>(certificates.stream().limit(1).toList());
    Deque<Certificate> open = new ArrayDeque<>(reached);
    while (!open.isEmpty()) {
      Certificate lower = open.remove();
      Stream.concat(certificates.stream(), bundle.stream())
          .filter(
              each -> lower.namesAsIssuer(each) && each.isValidAt(now) && !reached.contains(each))
          .filter(
              each ->
                  signed.computeIfAbsent(
                      List.of(lower, each), pair -> lower.parts().isSignedWith(each.publicKey())))
          .forEach(
              issuer -> {
                reached.add(issuer);
                open.add(issuer);
              });
    }
    return reached;
  }
}
