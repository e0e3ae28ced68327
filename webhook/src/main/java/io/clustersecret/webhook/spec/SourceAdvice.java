package io.clustersecret.webhook.spec;

import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Policies;
import io.clustersecret.common.model.Source;
import io.clustersecret.common.rules.Composition;
import io.clustersecret.common.rules.Problem;
import io.clustersecret.common.rules.SecretRules;
import io.clustersecret.common.text.Text;
import java.util.List;

/** Warnings about what was found in the sources. No I/O. */
final class SourceAdvice {
  private static final int MOST_PROBLEMS = 10;

  private SourceAdvice() {}

  /** {@code found} is the source's type, and {@code wanted} that of a new copy. */
  static List<String> onType(
      Source source, String found, ClusterSecret clusterSecret, String wanted) {
    if (found.isEmpty() || wanted.isEmpty()) {
      // A ConfigMap has no type.
      return List.of();
    }
    boolean keepable =
        source.keys() == null
            && source.rename().isEmpty()
            && clusterSecret.target().keys() == null
            && !SecretRules.REFUSED_TYPES.contains(found);
    // Taking a few keys of a typed Secret into an Opaque one is what people mean to do.
    if (found.equals(wanted)
        || found.equals(SecretRules.OPAQUE)
        || (clusterSecret.typeGiven() && !keepable)) {
      return List.of();
    }
    return List.of(
        "type: the source "
            + source.place()
            + " is of type "
            + Text.brief(found)
            + ", but the copies will be "
            + Text.brief(wanted)
            + (keepable
                ? "; to keep it, set type: " + Text.brief(found)
                : "; if that is meant, set type: Opaque"));
  }

  static List<String> onData(Composition result, Policies policies) {
    if (result instanceof Composition.Complete complete) {
      return each("", complete.skipped(), "; the copies will go without it");
    }
    if (result instanceof Composition.Missing missing) {
      boolean revokes = missing.sourceGone() && policies.revokeWithoutSource();
      return each(
          "",
          missing.problems(),
          "; until that changes, no copy is written"
              + (revokes ? ", and missingSourcePolicy: Delete revokes those that exist" : ""));
    }
    List<Problem> problems =
        result instanceof Composition.Rejected rejected
            ? rejected.problems()
            : ((Composition.Unfit) result).problems();
    return onHeldBack(problems);
  }

  static List<String> onHeldBack(List<Problem> problems) {
    return each(
        "with the sources as they are now, no copy is written: ",
        problems.stream().limit(MOST_PROBLEMS).toList(),
        "");
  }

  private static List<String> each(String before, List<Problem> problems, String after) {
    return problems.stream().map(problem -> before + problem + after).toList();
  }
}
