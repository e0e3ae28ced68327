package io.clustersecret.common.rules;

import io.clustersecret.common.computed.BundleContext;
import io.clustersecret.common.computed.ComputeException;
import io.clustersecret.common.computed.Computed;
import io.clustersecret.common.computed.DockerLogin;
import io.clustersecret.common.computed.Workspace;
import io.clustersecret.common.model.ClusterSecret;
import io.clustersecret.common.model.SecretData;
import io.clustersecret.common.model.Target;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * What the copies hold: the inputs with the computed values laid over them, narrowed to {@code
 * target.keys}.
 *
 * @param problems with the computed values; {@code data} is incomplete if there are any
 * @param badInput whether the problem is a damaged input, and not a recipe
 */
record Output(SecretData data, List<Problem> problems, boolean badInput) {

  /**
   * Leaves out each computed value that lacks one of its keys.
   *
   * @param excused missing keys that a recipe should do without, if it can
   */
  static Output of(
      ClusterSecret clusterSecret, SecretData inputs, Set<String> excused, BundleContext context) {
    Target target = clusterSecret.target();
    if (clusterSecret.computed().isEmpty() && target.keys() == null) {
      return new Output(inputs, List.of(), false);
    }
    Map<String, Computed> recipes = wanted(clusterSecret);
    recipes.replaceAll((key, recipe) -> recipe.without(excused));
    Map<String, byte[]> kept = new HashMap<>();
    inputs.forEach(
        (key, value) -> {
          Computed recipe = recipes.get(key);
          if (target.holds(key) && (recipe == null || merges(key, recipe))) {
            kept.put(key, value);
          }
        });
    Layers layers = new Layers();
    layers.add("data", new SecretData(kept));
    try {
      compute(recipes, inputs, context, layers);
    } catch (ComputeException e) {
      return new Output(
          layers.data(), List.of(new Problem(e.field(), e.getMessage())), e.isBadInput());
    }
    return new Output(layers.data(), layers.problems(), false);
  }

  /** The recipes whose values the copies hold. */
  static Map<String, Computed> wanted(ClusterSecret clusterSecret) {
    Map<String, Computed> recipes = new TreeMap<>(clusterSecret.computed());
    recipes.keySet().removeIf(key -> !clusterSecret.target().holds(key));
    return recipes;
  }

  private static boolean merges(String key, Computed recipe) {
    return recipe instanceof DockerLogin && key.equals(DockerConfig.KEY);
  }

  private static void compute(
      Map<String, Computed> recipes, SecretData inputs, BundleContext context, Layers into)
      throws ComputeException {
    Workspace workspace = new Workspace(inputs::get, context);
    for (var entry : recipes.entrySet()) {
      Computed recipe = entry.getValue();
      if (recipe.uses().stream().allMatch(use -> inputs.get(use.key()) != null)) {
        String field = "computed[" + entry.getKey() + "]";
        into.add(
            field,
            new SecretData(Map.of(entry.getKey(), workspace.compute(entry.getKey(), recipe))));
      }
    }
  }
}
