package io.clustersecret.controller.pullsecret;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.PullSecretEntries;
import io.clustersecret.common.text.Text;
import io.clustersecret.controller.cache.Account;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Changes a ServiceAccount's {@code imagePullSecrets}. It asks our webhook to make the change,
 * because a change in admission leaves the list with its field manager.
 */
final class AccountWriter {
  private final Api api;

  AccountWriter(Api api) {
    this.api = api;
  }

  /** Returns the ServiceAccount as it is then stored. */
  JsonNode write(Account account, PullSecretEntries wanted) throws ApiFailure {
    JsonNode stored;
    try {
      stored = api.send(throughWebhook(account, wanted));
    } catch (ApiFailure e) {
      if (e.reason() != ApiFailure.Reason.Invalid) {
        throw e;
      }
      stored = withoutWebhook(account, wanted);
    }
    if (PullSecretEntries.of(stored).names().equals(account.entries().names())
        && !wanted.names().equals(account.entries().names())) {
      throw new ApiFailure(
          ApiFailure.Reason.Denied, "a mutating admission webhook undoes the change");
    }
    return stored;
  }

  /**
   * Patches the list directly. That makes us its field manager, until {@link ListOwnership} gives
   * it up.
   */
  private JsonNode withoutWebhook(Account account, PullSecretEntries wanted) throws ApiFailure {
    String applier = account.managers().applier();
    if (applier != null) {
      throw new ApiFailure(
          ApiFailure.Reason.ServerError,
          "our webhook does not answer, and a direct write would make the next apply by "
              + Text.quote(applier)
              + " fail");
    }
    ObjectNode patch = annotating(account, Marks.PULL_SECRETS, wanted.mark());
    patch.set("imagePullSecrets", wanted.references());
    return api.send(Request.patch(account.path(), Request.MERGE_PATCH, patch));
  }

  private static Request throughWebhook(Account account, PullSecretEntries wanted) {
    String mark = Objects.requireNonNullElse(wanted.mark(), "");
    return Request.patch(
        account.path(), Request.MERGE_PATCH, annotating(account, PullSecretEntries.WANTED, mark));
  }

  private static ObjectNode annotating(Account account, String key, @Nullable String value) {
    ObjectNode patch = account.version().newPatch();
    patch.withObjectProperty("metadata").putObject("annotations").put(key, value);
    return patch;
  }
}
