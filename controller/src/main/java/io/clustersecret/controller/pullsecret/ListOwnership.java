package io.clustersecret.controller.pullsecret;

import com.fasterxml.jackson.databind.node.ArrayNode;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.text.Json;
import io.clustersecret.controller.cache.Account;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.queue.Job;
import io.clustersecret.controller.queue.Reconciler;

/**
 * Removes our field manager from a ServiceAccount's {@code imagePullSecrets}, where it would make
 * other people's server-side applies fail. Version 0.1.0 and writes without the webhook leave it
 * there. Keys are {@code namespace/name}.
 */
public final class ListOwnership implements Reconciler<String> {
  private final Api api;
  private final Cache<Account> accounts;
  private final Metrics metrics;

  public ListOwnership(Api api, Cache<Account> accounts, Metrics metrics) {
    this.api = api;
    this.accounts = accounts;
    this.metrics = metrics;
  }

  @Override
  public void reconcile(Job<String> job) throws ApiFailure {
    Account account = accounts.get(job.key());
    if (account == null || !account.wouldConflict()) {
      return;
    }
    ArrayNode patch =
        Json.array()
            .add(
                Json.patchOperation(
                    "replace", "/metadata/resourceVersion", account.version().toString()))
            .add(account.managers().manageOnlyOurMark());
    Request request = Request.patch(account.path(), Request.JSON_PATCH, patch).metadataOnly();
    metrics.count(
        "pull_secret",
        () -> {
          try {
            return api.send(request);
          } catch (ApiFailure e) {
            throw job.asLostRace(e);
          }
        });
  }
}
