package io.clustersecret.webhook.spec;

import io.clustersecret.common.model.Safeguards;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;

/** The safeguard {@code revocationLimit}. No I/O. */
final class RevocationLimit {
  static final String FIELD = "safeguards.revocationLimit";
  private static final int MOST_NAMED = 50;

  private RevocationLimit() {}

  /**
   * The problem with an edit that revokes too many copies.
   *
   * @param before the namespaces that the stored manifest selects
   * @param after those that the new one selects
   * @param sourceGone whether the edit revokes every copy for want of a source
   */
  static Optional<Problem> check(
      Safeguards.Limit limit, SortedSet<String> before, Set<String> after, boolean sourceGone) {
    List<String> lost =
        before.stream().filter(name -> sourceGone || !after.contains(name)).toList();
    if (lost.size() <= limit.of(before.size())) {
      return Optional.empty();
    }
    return Optional.of(
        new Problem(
            FIELD,
            "this edit would revoke %d of %s, and the limit is %s. %s; if that is meant, raise the limit to %1$d in the same edit. The namespaces are %s"
                .formatted(
                    lost.size(),
                    Text.count(before.size(), "copy"),
                    limit,
                    sourceGone
                        ? "A source does not exist, and missingSourcePolicy is Delete"
                        : "Check the selection for a typo",
                    Text.some(lost, MOST_NAMED))));
  }
}
