package io.clustersecret.webhook.known;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.ReadyReason;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Settings;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the guard and the pull-secret webhook need to know of a stored ClusterSecret. It holds no
 * data.
 *
 * @param writes whether the controller would undo an edit of a copy at present
 * @param pullSecrets its plan, if it is valid and has {@code serviceAccounts}
 */
public record KnownClusterSecret(boolean writes, @Nullable Plan pullSecrets) {
  private static final Set<String> STANDSTILLS =
      Set.of(
          ReadyReason.Invalid.name(),
          ReadyReason.SourceNotFound.name(),
          ReadyReason.SourceUnreachable.name(),
          ReadyReason.DataRejected.name(),
          ReadyReason.WaitingForTrust.name());

  public static KnownClusterSecret of(JsonNode object, Settings settings) {
    if (object.path("metadata").hasNonNull("deletionTimestamp")) {
      return new KnownClusterSecret(false, null);
    }
    ClusterSecret valid =
        object.hasNonNull("serviceAccounts")
            ? ClusterSecretParser.parse(object, settings).valid()
            : null;
    return new KnownClusterSecret(
        !object.path("suspend").asBoolean()
            && !STANDSTILLS.contains(object.at("/status/conditions/0/reason").asText()),
        valid == null ? null : Plan.withoutData(valid.outline()));
  }
}
