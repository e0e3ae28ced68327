package io.clustersecret.controller.status;

import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.desire.Supply;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.rules.SecretRules;
import io.clustersecret.common.text.Text;
import io.clustersecret.controller.outcome.Tally;
import java.util.Optional;

/** What Ready says of copies that lack the type which would make them work. No I/O. */
final class TypeStatus {
  private TypeStatus() {}

  /** Why the copies do not serve as the pull secrets that the manifest asks for, if they do not. */
  static Optional<Explanation> objection(Plan plan, Tally tally) {
    String type = typeOfNewCopies(plan);
    if (plan.copySpec().serviceAccounts().isEmpty()
        || (SecretRules.isPullSecret(type) && tally.opaque() == 0)) {
      return Optional.empty();
    }
    boolean fits = SecretRules.isPullSecret(type);
    return Optional.of(
        new Explanation(
            ReadyReason.WrongType,
            Statuses.counts(tally)
                + "; serviceAccounts: the kubelet ignores a pull secret of the type "
                + Text.quote(fits ? SecretRules.OPAQUE : type)
                + "; set type: "
                + (fits ? type : SecretRules.DOCKER_CONFIG)));
  }

  /** The end of Ready's message; empty for most. */
  static String warning(Plan plan, Tally tally) {
    if (tally.opaque() == 0 || !plan.copySpec().serviceAccounts().isEmpty()) {
      return "";
    }
    String type = typeOfNewCopies(plan);
    return "; warning: type: the source is of the type %s, and %s still Opaque; set type: %1$s to have each made again, or type: Opaque if that is meant"
        .formatted(
            type, Text.count(tally.opaque(), "copy") + (tally.opaque() == 1 ? " is" : " are"));
  }

  private static String typeOfNewCopies(Plan plan) {
    return plan.supply() instanceof Supply.Available available
        ? available.payload().content().type()
        : "";
  }
}
