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
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.model.PullSecretEntries;
import io.clustersecret.common.rules.ClusterSecretParser;
import io.clustersecret.common.rules.Settings;
import io.clustersecret.common.text.Json;
import io.clustersecret.webhook.review.Review;
import io.clustersecret.webhook.review.Reviewer;
import io.clustersecret.webhook.review.Verdict;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Adds the entries as a ServiceAccount is created. A Pod takes its pull secrets from there once, so
 * one that came before the controller's patch would never have them.
 */
public final class PullSecretInjector implements Reviewer {
  private final Api api;
  private final Cache<NamespaceView> namespaces;
  private final Cache<Optional<Plan>> clusterSecrets;

  public PullSecretInjector(
      Api api, Cache<NamespaceView> namespaces, Cache<Optional<Plan>> clusterSecrets) {
    this.api = api.withTimeout(Duration.ofSeconds(1));
    this.namespaces = namespaces;
    this.clusterSecrets = clusterSecrets;
  }

  /** A cache of the ClusterSecrets that have {@code serviceAccounts}, without their data. */
  public static Cache<Optional<Plan>> cache(Settings settings) {
    return new Cache<>(
        (object, previous) -> {
          if (!object.hasNonNull("serviceAccounts")
              || object.path("metadata").hasNonNull("deletionTimestamp")) {
            return Optional.empty();
          }
          return Optional.ofNullable(ClusterSecretParser.parse(object, settings).valid())
              .map(valid -> Plan.withoutData(valid.outline()));
        },
        (name, before, after) -> {});
  }

  @Override
  public Verdict review(Review review) {
    JsonNode account = review.object();
    String name = account.at("/metadata/name").asText("");
    List<Plan> askers =
        clusterSecrets.values().stream()
            .flatMap(Optional::stream)
            .filter(asker -> asker.claim().isPullSecretOf(name))
            .toList();
    NamespaceView namespace = askers.isEmpty() ? null : namespace(review.namespace());
    if (namespace == null || namespace.isTerminating()) {
      return Verdict.allow();
    }
    PullSecretEntries before = PullSecretEntries.of(account);
    Map<String, String> wanted = new HashMap<>(before.added());
    for (Plan asker : askers) {
      if (asker.desireIn(namespace).expectsCopy()) {
        wanted.putIfAbsent(
            requireNonNull(asker.claim().targetName()), asker.claim().clusterSecret());
      }
    }
    PullSecretEntries after = before.with(wanted);
    if (after.equals(before)) {
      return Verdict.allow();
    }
    ObjectNode annotations =
        account.at("/metadata/annotations") instanceof ObjectNode others
            ? others.deepCopy()
            : Json.object();
    ArrayNode patch = Json.array();
    patch
        .addObject()
        .put("op", "add")
        .put("path", "/imagePullSecrets")
        .set("value", after.references());
    patch
        .addObject()
        .put("op", "add")
        .put("path", "/metadata/annotations")
        .set("value", annotations.put(Marks.PULL_SECRETS, after.mark()));
    return Verdict.patch(patch);
  }

  /**
   * The {@code default} ServiceAccount often arrives before the watch has told of its namespace.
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
