package io.clustersecret.controller.trust;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.computed.Bundle;
import io.clustersecret.common.desire.HeldCertificates;
import io.clustersecret.common.pki.Certificate;
import io.clustersecret.common.pki.Chain;
import io.clustersecret.common.text.Text;
import io.clustersecret.controller.cache.CachedClusterSecret;
import io.clustersecret.controller.cache.Caches;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who names whom in {@code trustedBy}, and what follows from their records. The caller holds the
 * store's lock.
 */
final class Relations {
  private final Caches caches;
  private final TrustStore store;

  Relations(Caches caches, TrustStore store) {
    this.caches = caches;
    this.store = store;
  }

  /** Whether it needs a {@link TrustRecord}. */
  boolean takesPart(CachedClusterSecret cached) {
    return cached.spec().trustedBy() != null
        || cached.spec().retains()
        || (!cached.spec().bundles().isEmpty()
            && !caches.interests().trustedBy(cached.name()).isEmpty())
        || (cached.rollout() != null
            && cached.spec().bundles().values().stream().anyMatch(Bundle::dropExpired));
  }

  /** The one that it names; null if it names none that exists. */
  @Nullable CachedClusterSecret bundleOf(CachedClusterSecret leaf) {
    String name = leaf.spec().trustedBy();
    return name == null ? null : caches.clusterSecrets().get(name);
  }

  /** Those that name it, in order. */
  List<CachedClusterSecret> leavesOf(String bundle) {
    return caches.interests().trustedBy(bundle).stream()
        .flatMap(name -> Stream.ofNullable(caches.clusterSecrets().get(name)))
        .toList();
  }

  /** Why the one that it names can vouch for nothing; null if it can. */
  @Nullable String flawOfBundle(CachedClusterSecret leaf) {
    CachedClusterSecret bundle = bundleOf(leaf);
    String named = "safeguards.trustedBy names the ClusterSecret " + leaf.spec().trustedBy();
    if (bundle == null) {
      return named + ", which does not exist; create it, or correct the name";
    }
    if (bundle.outline() == null) {
      return named + ", which is invalid; mend it";
    }
    return bundle.spec().retains()
        ? null
        : named + ", which has no bundle or truststore with retain; give it one";
  }

  LeafGate gateOf(CachedClusterSecret leaf, Instant now) {
    TrustStore.Known bundle = store.get(bundleOf(leaf));
    return new LeafGate(
        requireNonNull(leaf.spec().trustedBy()),
        bundle == null ? Anchors.NONE : bundle.record.anchors(),
        flawOfBundle(leaf),
        now);
  }

  /** For each certificate that this bundle retains and somebody may need, their names in order. */
  Map<Certificate, List<String>> needs(String bundle, Anchors anchors, Instant now) {
    Map<Certificate, List<String>> needs = new HashMap<>();
    Set<Certificate> retained = anchors.retained();
    for (CachedClusterSecret leaf :
        retained.isEmpty() ? List.<CachedClusterSecret>of() : leavesOf(bundle)) {
      Leaves leaves = leavesHeldBy(leaf);
      Set<Certificate> needed = leaves == null ? retained : leaves.needs(anchors, now);
      needed.stream()
          .filter(each -> retained.contains(each) && now.isBefore(each.end()))
          .forEach(
              each -> needs.computeIfAbsent(each, unused -> new ArrayList<>()).add(leaf.name()));
    }
    return needs;
  }

  /** Why an undo to this data would leave a certificate untrusted; null if it would not. */
  @Nullable String objectionToUndo(
      CachedClusterSecret owner, TrustRecord record, HeldCertificates older, Instant now) {
    Chain chain = older.chain();
    Chain newest = record.leaves().newest();
    if (chain != null && newest != null) {
      LeafGate gate = gateOf(owner, now);
      if (!gate.bundle().all().isEmpty() && !gate.isSafe(chain, newest)) {
        return "the older revision's tls.crt does not chain to what the ClusterSecret "
            + gate.trustedBy()
            + " has delivered; put its root back into that bundle first";
      }
    }
    Set<Certificate> all = record.anchors().all();
    Set<Certificate> left = older.anchors();
    if (!owner.spec().retains() || left.containsAll(all)) {
      return null;
    }
    List<String> harmed =
        leavesOf(owner.name()).stream()
            .filter(
                leaf -> {
                  Leaves leaves = leavesHeldBy(leaf);
                  return leaves == null
                      || leaves.chains().stream()
                          .anyMatch(
                              each ->
                                  each.isTrustedBy(all, all, now)
                                      && !each.isTrustedBy(left, all, now));
                })
            .map(CachedClusterSecret::name)
            .toList();
    return harmed.isEmpty()
        ? null
        : "the older revision would not trust the tls.crt of "
            + Text.some(harmed)
            + "; give that a certificate of the older root first";
  }

  /** Null if it has copies, and we do not know what they hold. */
  private @Nullable Leaves leavesHeldBy(CachedClusterSecret leaf) {
    TrustStore.Known known = store.get(leaf);
    Leaves leaves = known == null ? Leaves.NONE : known.record.leaves();
    return leaves.chains().isEmpty() && !caches.objects().copyNames(leaf.name()).isEmpty()
        ? null
        : leaves;
  }
}
