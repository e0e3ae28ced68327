package io.clustersecret.webhook.spec;

import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Safeguards;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;

/** The safeguard {@code revocationLimit}, and the limit that holds without it. No I/O. */
final class RevocationLimit {
  static final String FIELD = "safeguards.revocationLimit";
  private static final int MOST_NAMED = 50;
  private static final int ALWAYS_FEW = 2;

  /** Why an edit would revoke copies. */
  enum Ground {
    SELECTION("Check the selection for a typo"),
    SOURCE_GONE("A source does not exist, and missingSourcePolicy is Delete"),
    SOURCE_UNSEEN(
        "That happens if a new source does not exist, since missingSourcePolicy is Delete, and admission cannot read this one");

    private final String advice;

    Ground(String advice) {
      this.advice = advice;
    }
  }

  private RevocationLimit() {}

  /**
   * The problem with an edit that revokes too many copies.
   *
   * @param before the namespaces that the stored manifest selects
   * @param after those that would have a copy afterwards
   */
  static Optional<Problem> check(
      ClusterSecret next, SortedSet<String> before, Set<String> after, Ground ground) {
    List<String> lost = before.stream().filter(name -> !after.contains(name)).toList();
    Safeguards.Limit limit = next.safeguards().revocationLimit();
    String breach;
    if (limit != null) {
      breach = lost.size() > limit.of(before.size()) ? "and the limit is " + limit : null;
    } else if (lost.isEmpty() || List.of().equals(next.selection().match())) {
      breach = null;
    } else if (after.isEmpty()) {
      breach = "and leave none";
    } else {
      breach =
          lost.size() > ALWAYS_FEW && 2 * lost.size() > before.size()
              ? "which is more than half"
              : null;
    }
    return Optional.ofNullable(breach)
        .map(
            why ->
                new Problem(
                    FIELD,
                    "this edit %s revoke %d of %s, %s. %s; if that is meant, %s the limit to %2$d in the same edit. The namespaces are %s"
                        .formatted(
                            ground == Ground.SOURCE_UNSEEN ? "could" : "would",
                            lost.size(),
                            Text.count(before.size(), "copy"),
                            why,
                            ground.advice,
                            limit == null ? "set" : "raise",
                            Text.some(lost, MOST_NAMED))));
  }
}
