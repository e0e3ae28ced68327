package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;

/**
 * One ClusterSecret with stages and restarts, which is rotated, approved and undone. Each stage has
 * one namespace for good, and other namespaces come, go and change stages.
 */
final class RolloutScript extends Script {
  private static final List<String> ENVS = List.of("canary", "staging", "prod");

  private final String name;
  private final Place source;

  /**
   * Those of the two later stages. The first stage has no consumer, since it must pass within a
   * round.
   */
  private final List<String> withConsumers;

  private int deployments;

  RolloutScript(long seed, String prefix) {
    super(seed, prefix);
    name = prefix + "staged";
    source = Place.secret(home, prefix + "source");
    withConsumers = List.of(prefix + "staging", prefix + "prod");
  }

  @Override
  void furnish() {
    add(new Step.PutNamespace(home, new State.Tags("canary", "")));
    add(new Step.PutNamespace(withConsumers.get(0), new State.Tags("staging", "")));
    add(new Step.PutNamespace(withConsumers.get(1), new State.Tags("prod", "")));
    add(new Step.PutSource(source, Map.of(Spec.PASSWORD, value())));
    add(new Step.Create(name, fields()));
    // Otherwise a later revision could be the first that goes out, and so be unstaged.
    add(new Step.AwaitReady(name));
    withConsumers.forEach(this::deploy);
  }

  @Override
  void draw() {
    int dice = random.nextInt(100);
    Spec spec = state().specs().get(name);
    ObjectNode patch = object();
    if (spec.suspended() && random.nextBoolean()) {
      add(new Step.Edit(name, patch.put("suspend", false)));
    } else if (dice < 22) {
      add(new Step.PutSource(source, sourceValues()));
    } else if (dice < 26) {
      patch.putObject("stringData").put("token", value());
      add(new Step.Edit(name, patch));
    } else if (dice < 36) {
      patch.putObject("target").putObject("labels").put("tier", orNull(pick(ENVS)));
      add(new Step.Edit(name, patch));
    } else if (dice < 39) {
      add(new Step.Edit(name, patch.put("suspend", true)));
    } else if (dice < 41) {
      add(new Step.Remove(source));
    } else if (dice < 68) {
      add(new Step.Steer(name, pick(List.of(Step.Order.values()))));
    } else if (dice < 74) {
      deploy(pick(withConsumers));
    } else if (dice < 88) {
      moveNamespace();
    } else {
      Place place = spec.targetIn(pick(List.copyOf(state().namespaces().keySet())));
      add(
          dice < 93
              ? new Step.Remove(place)
              : new Step.Damage(place, pick(List.of(Step.Harm.values()))));
    }
  }

  private ObjectNode fields() {
    ObjectNode fields = readFrom(source, object());
    fields.putArray("matchNamespace").add(prefix);
    ObjectNode target = fields.putObject("target");
    if (random.nextInt(3) == 0) {
      compute(fields);
      target.put("kind", "ConfigMap").putArray("keys").add(Spec.PASSWORD).add(Spec.COMPUTED_KEY);
    }
    if (random.nextBoolean()) {
      requirePassword(fields);
    }
    var stages = fields.putObject("rollout").put("restart", "OptIn").putArray("stages");
    for (String stage : Stages.NAMED) {
      stages
          .addObject()
          .put("name", stage)
          .put("wait", "0s")
          .put("approval", stage.equals("staging"))
          .putObject("namespaceSelector")
          .putObject("matchLabels")
          .put("env", stage);
    }
    return fields;
  }

  private void moveNamespace() {
    List<String> roaming =
        state().namespaces().keySet().stream().filter(each -> each.contains("-roaming-")).toList();
    State.Tags tags = new State.Tags(pick(ENVS), random.nextInt(5) == 0 ? "*" : "");
    int dice = random.nextInt(10);
    if (roaming.isEmpty() || dice < 3) {
      add(new Step.PutNamespace(nextNamespace("roaming"), tags));
    } else {
      add(
          dice < 4
              ? new Step.DeleteNamespace(pick(roaming))
              : new Step.PutNamespace(pick(roaming), tags));
    }
  }

  private void deploy(String namespace) {
    add(
        new Step.Deploy(
            state().specs().get(name).targetIn(namespace),
            prefix + "app-" + ++deployments,
            random.nextInt(4) > 0));
  }
}
