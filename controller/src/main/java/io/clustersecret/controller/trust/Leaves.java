package io.clustersecret.controller.trust;

import io.clustersecret.common.pki.Certificate;
import io.clustersecret.common.pki.Chain;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Each {@code tls.crt} that a ClusterSecret's copies or consumers may hold. No I/O.
 *
 * @param chains the one that was last let out comes last
 * @param undone whether the copies went back from the last to the one before it
 */
record Leaves(List<Chain> chains, boolean undone) {
  static final Leaves NONE = new Leaves(List.of(), false);

  @Nullable Chain newest() {
    return chains.isEmpty() ? null : chains.get(chains.size() - 1);
  }

  /** The one that the copies keep while another waits. */
  @Nullable Chain present() {
    return undone && chains.size() > 1 ? chains.get(chains.size() - 2) : newest();
  }

  Leaves accepting(Chain next, Instant now) {
    if (next.equals(newest())) {
      return this;
    }
    // A consumer that is never restarted must not make the list grow with each renewal.
    List<Chain> rest = new ArrayList<>(chains);
    rest.removeIf(each -> each.equals(next) || each.isCoveredBy(next, now));
    rest.add(next);
    return new Leaves(List.copyOf(rest), false);
  }

  /** Every copy and consumer has this one. */
  Leaves delivering(@Nullable Chain held) {
    return held != null && held.equals(newest())
        ? new Leaves(chains.subList(chains.size() - 1, chains.size()), false)
        : this;
  }

  Leaves undoing(@Nullable Chain older) {
    if (older == null || chains.isEmpty() || older.equals(newest())) {
      return this;
    }
    List<Chain> next = new ArrayList<>(chains);
    next.remove(older);
    next.add(next.size() - 1, older);
    return new Leaves(List.copyOf(next), true);
  }

  /** The retained certificates without which one of them would not be trusted. */
  Set<Certificate> needs(Anchors bundle, Instant now) {
    Set<Certificate> staying = bundle.inInputs();
    return chains.stream()
        .filter(chain -> !chain.isTrustedBy(staying, bundle.all(), now))
        .flatMap(chain -> chain.anchorsIn(bundle.all(), now).stream())
        .collect(Collectors.toSet());
  }
}
