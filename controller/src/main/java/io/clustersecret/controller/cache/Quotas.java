package io.clustersecret.controller.cache;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.kube.Cache;
import io.clustersecret.common.kube.Store;
import io.clustersecret.common.model.Kind;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells when a ResourceQuota has room for a copy again. Retries share a small budget, so among many
 * refusing namespaces a copy would otherwise wait minutes for its turn.
 */
public final class Quotas {
  private static final List<String> COUNTS =
      Arrays.stream(Kind.values())
          .flatMap(kind -> Stream.of(kind.resource(), "count/" + kind.resource()))
          .toList();

  /** For each quota, those of {@link #COUNTS} that it allows no more of. */
  private final Cache<List<String>> full =
      new Cache<>((quota, previous) -> fullCounts(quota), this::changed);

  private final Consumer<Change> listener;
  private volatile Consumer<String> watcher = namespace -> {};

  Quotas(Consumer<Change> listener) {
    this.listener = listener;
  }

  /** Call when a quota has refused a copy. Until then, no quota is watched. */
  public void watchIn(String namespace) {
    watcher.accept(namespace);
  }

  /** For the informer of one namespace, or of all together. */
  public Store part(String namespace) {
    return full.part(namespace);
  }

  void watchBy(Consumer<String> next) {
    watcher = next;
  }

  private void changed(String key, @Nullable List<String> before, @Nullable List<String> after) {
    if (before != null && !(after == null ? List.of() : after).containsAll(before)) {
      listener.accept(new Change.OfQuota(key.substring(0, key.indexOf('/'))));
    }
  }

  /** The API server goes by a quota's status, and refuses a copy until the use has been counted. */
  private static List<String> fullCounts(JsonNode quota) {
    JsonNode hard = quota.at("/status/hard");
    JsonNode used = quota.at("/status/used");
    return COUNTS.stream()
        .filter(hard::has)
        .filter(
            count -> !used.has(count) || amount(used, count).compareTo(amount(hard, count)) >= 0)
        .toList();
  }

  private static Quantity amount(JsonNode amounts, String count) {
    return new Quantity(amounts.path(count).asText());
  }
}
