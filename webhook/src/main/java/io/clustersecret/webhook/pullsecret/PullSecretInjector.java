package io.clustersecret.webhook.pullsecret;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.desire.Plan;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ListManagers;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.PullSecretEntries;
import io.clustersecret.common.text.Json;
import io.clustersecret.webhook.known.KnownClusterSecret;
import io.clustersecret.webhook.review.Review;
import io.clustersecret.webhook.review.Reviewer;
import io.clustersecret.webhook.review.Verdict;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the changes to ServiceAccounts' {@code imagePullSecrets}. A new account gets its entries at
 * once, since a Pod that came before the controller would never have them. An update keeps them, or
 * sets those that the controller asks for. A change in admission moves no field ownership, so other
 * people's server-side applies go on working.
 */
public final class PullSecretInjector implements Reviewer {
  private final Api api;
  private final Cache<NamespaceView> namespaces;
  private final Cache<KnownClusterSecret> clusterSecrets;

  public PullSecretInjector(
      Api api, Cache<NamespaceView> namespaces, Cache<KnownClusterSecret> clusterSecrets) {
    this.api = api.withTimeout(Duration.ofSeconds(1));
    this.namespaces = namespaces;
    this.clusterSecrets = clusterSecrets;
  }

  @Override
  public Verdict review(Review review) {
    JsonNode account = review.object();
    PullSecretEntries before = PullSecretEntries.of(account);
    Map<String, String> asked = PullSecretEntries.askedFor(account);
    Map<String, String> wanted = new HashMap<>(asked == null ? before.added() : asked);
    if (!review.isUpdate()) {
      addEntriesOfNewAccount(review, wanted);
    }
    PullSecretEntries after = before.with(wanted);
    if (asked == null && after.equals(before)) {
      return Verdict.allow();
    }
    ObjectNode annotations =
        account.at("/metadata/annotations") instanceof ObjectNode others
            ? others.deepCopy()
            : Json.object();
    annotations.remove(List.of(PullSecretEntries.WANTED, Marks.PULL_SECRETS));
    if (after.mark() != null) {
      annotations.put(Marks.PULL_SECRETS, after.mark());
    }
    ArrayNode patch =
        Json.array()
            .add(Json.patchOperation("add", "/imagePullSecrets", after.references()))
            .add(Json.patchOperation("add", "/metadata/annotations", annotations));
    ListManagers managers = ListManagers.of(account);
    if (asked != null || managers.wouldConflict(after)) {
      patch.add(managers.manageOnlyOurMark());
    }
    return Verdict.patch(patch);
  }

  private void addEntriesOfNewAccount(Review review, Map<String, String> wanted) {
    String name = review.object().at("/metadata/name").asText("");
    List<Plan> plans =
        clusterSecrets.values().stream()
            .flatMap(known -> Stream.ofNullable(known.pullSecrets()))
            .filter(plan -> plan.copySpec().isPullSecretOf(name))
            .toList();
    NamespaceView namespace = plans.isEmpty() ? null : namespace(review.namespace());
    if (namespace == null || namespace.isTerminating()) {
      return;
    }
    for (Plan plan : plans) {
      if (plan.desireIn(namespace).expectsCopy()) {
        wanted.putIfAbsent(
            requireNonNull(plan.copySpec().target()).name(), plan.copySpec().clusterSecret());
      }
    }
  }

  /**
   * Asks the API server if the cache has no live namespace of this name. A new namespace's {@code
   * default} ServiceAccount often arrives before the watch reports the namespace.
   */
  private @Nullable NamespaceView namespace(String name) {
    NamespaceView cached = namespaces.get(name);
    if ((cached != null && !cached.isTerminating()) || !Marks.isName(name)) {
      return cached;
    }
    try {
      return api.find(Request.get(Paths.namespace(name))).map(NamespaceView::of).orElse(null);
    } catch (ApiFailure leftToTheController) {
      return null;
    }
  }
}
