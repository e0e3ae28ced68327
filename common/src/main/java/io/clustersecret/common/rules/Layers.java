package io.clustersecret.common.rules;

import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.Place;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.model.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Data laid over data: the later value wins, except that Docker configs merge. */
final class Layers {
  private final Map<String, byte[]> values = new HashMap<>();
  private final Map<String, Source> origins = new HashMap<>();
  private final List<Problem> problems = new ArrayList<>();

  /** The sources that exist, and then the inline data. */
  static Layers of(ClusterSecret clusterSecret, Map<Place, SecretData> found) {
    Layers layers = new Layers();
    for (Source source : clusterSecret.sources()) {
      SecretData data = found.get(source.place());
      if (data != null) {
        SecretData taken = source.take(data);
        layers.add(source.field(), taken);
        taken.keys().forEach(key -> layers.origins.put(key, source));
      }
    }
    layers.add("data", clusterSecret.inline());
    layers.origins.keySet().removeAll(clusterSecret.inline().keys());
    return layers;
  }

  void add(String field, SecretData data) {
    data.forEach((key, value) -> put(field, key, value));
  }

  /** The last source that gave this key; null if the manifest itself did. */
  @Nullable Source originOf(String key) {
    return origins.get(key);
  }

  SecretData data() {
    return new SecretData(values);
  }

  List<Problem> problems() {
    return problems;
  }

  private void put(String field, String key, byte[] value) {
    byte[] earlier = values.put(key, value);
    if (earlier != null && key.equals(DockerConfig.KEY)) {
      DockerConfig.merge(earlier, value)
          .ifPresentOrElse(
              merged -> values.put(key, merged),
              () ->
                  problems.add(
                      new Problem(
                          field,
                          key
                              + " cannot be merged with the one before it; each must be a JSON object")));
    }
  }
}
