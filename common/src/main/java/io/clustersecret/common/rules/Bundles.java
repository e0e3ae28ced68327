package io.clustersecret.common.rules;

import io.clustersecret.common.computed.Bundle;
import io.clustersecret.common.computed.BundleContext;
import io.clustersecret.common.computed.ComputeException;
import io.clustersecret.common.computed.KeyUse;
import io.clustersecret.common.computed.Workspace;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.pki.Certificate;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A ClusterSecret's bundles and truststores, by their keys. */
public final class Bundles {
  private Bundles() {}

  /** Those that the copies hold. */
  public static Map<String, Bundle> of(ClusterSecret clusterSecret) {
    Map<String, Bundle> bundles = new HashMap<>();
    clusterSecret
        .computed()
        .forEach(
            (key, recipe) -> {
              if (recipe instanceof Bundle bundle && clusterSecret.target().holds(key)) {
                bundles.put(key, bundle);
              }
            });
    return Map.copyOf(bundles);
  }

  /** The certificates in each, for those that this data has. */
  public static Map<String, List<Certificate>> contents(
      ClusterSecret clusterSecret, SecretData data) {
    Map<String, List<Certificate>> contents = new HashMap<>();
    of(clusterSecret)
        .forEach(
            (key, bundle) -> {
              byte[] value = data.get(key);
              if (value != null) {
                contents.put(key, bundle.contentsOf(value));
              }
            });
    return contents;
  }

  /** What the inputs alone give to each. The composition of these sources must be complete. */
  public static Map<String, Set<Certificate>> inputs(
      ClusterSecret clusterSecret, Map<Place, SecretData> found, Instant now) {
    SecretData data = Layers.of(clusterSecret, found).data();
    Workspace workspace = new Workspace(data::get, new BundleContext(now, Map.of()));
    Map<String, Set<Certificate>> inputs = new HashMap<>();
    for (var entry : of(clusterSecret).entrySet()) {
      List<KeyUse> uses = entry.getValue().uses();
      Set<String> absent =
          uses.stream()
              .map(KeyUse::key)
              .filter(key -> data.get(key) == null)
              .collect(Collectors.toSet());
      if (!uses.stream().map(KeyUse::key).allMatch(absent::contains)) {
        try {
          inputs.put(entry.getKey(), entry.getValue().without(absent).inputs(workspace));
        } catch (ComputeException e) {
          throw new IllegalStateException("the composition was not complete", e);
        }
      }
    }
    return inputs;
  }

  /** When {@code dropExpired} next changes this data; null if it never will. */
  static @Nullable Instant nextDrop(ClusterSecret clusterSecret, SecretData data, Instant now) {
    return of(clusterSecret).entrySet().stream()
        .filter(entry -> entry.getValue().dropExpired())
        .flatMap(
            entry ->
                Stream.ofNullable(data.get(entry.getKey()))
                    .flatMap(value -> entry.getValue().contentsOf(value).stream()))
        .map(Certificate::end)
        .filter(now::isBefore)
        .min(Comparator.naturalOrder())
        .orElse(null);
  }
}
