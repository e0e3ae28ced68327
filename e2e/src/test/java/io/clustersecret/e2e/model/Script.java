package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.e2e.faults.Canary;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Draws a world's steps from its seed alone, so that a seed always means the same steps. */
abstract sealed class Script permits CopiesScript, RolloutScript, RolloverScript {
  static final ObjectMapper JSON = new ObjectMapper();

  private static final int STEPS_IN_A_ROUND = 10;

  final SplittableRandom random;
  final String prefix;

  /** Holds the sources, and is never deleted. */
  final String home;

  private final List<Step> steps = new ArrayList<>();
  private State state = State.EMPTY;
  private int values;

  Script(long seed, String prefix) {
    this.random = new SplittableRandom(seed);
    this.prefix = prefix;
    home = prefix + "home";
  }

  static Script of(long seed, String prefix) {
    if (seed % 2 == 1) {
      return new CopiesScript(seed, prefix);
    }
    return seed % 8 == 2 ? new RolloverScript(seed, prefix) : new RolloutScript(seed, prefix);
  }

  /** Adds the steps of the first round, which meets no fault. */
  abstract void furnish();

  /** Adds a later round's first steps. */
  void resume() {}

  /** Adds one step, or a few that belong together. */
  abstract void draw();

  List<Step> nextRound() {
    steps.clear();
    if (state.namespaces().isEmpty()) {
      furnish();
      return List.copyOf(steps);
    }
    resume();
    for (int i = 0; i < STEPS_IN_A_ROUND; i++) {
      if (random.nextBoolean()) {
        add(new Step.Pause(random.nextInt(1000)));
      }
      draw();
    }
    return List.copyOf(steps);
  }

  State state() {
    return state;
  }

  void add(Step step) {
    steps.add(step);
    state = state.after(step);
  }

  /** Mostly a new password, and sometimes one that a safeguard or a ConfigMap refuses, or none. */
  Map<String, String> sourceValues() {
    return switch (random.nextInt(12)) {
      case 0 -> Map.of(Spec.PASSWORD, pick(List.of("", " \n")));
      case 1 -> Map.of(Spec.PASSWORD, value() + Spec.PRIVATE_KEY);
      case 2 -> Map.of("other", value());
      default -> Map.of(Spec.PASSWORD, value());
    };
  }

  void harm(Place copy) {
    add(
        random.nextInt(5) < 2
            ? new Step.Remove(copy)
            : new Step.Damage(copy, pick(List.of(Step.Harm.values()))));
  }

  Step consumerOf(Place copy, String name) {
    int dice = random.nextInt(8);
    return dice == 0
        ? new Step.RunPod(copy, name)
        : new Step.Deploy(
            copy, name, dice < 4 ? Step.Restart.ROLLING : pick(List.of(Step.Restart.values())));
  }

  String nextNamespace(String stem) {
    return prefix + stem + "-" + (state.namespaces().size() + state.terminated().size());
  }

  /** One that has not been used before. */
  String value() {
    return Canary.value("v" + ++values);
  }

  String orNull(String text) {
    return random.nextInt(3) == 0 ? null : text;
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  static ObjectNode readFrom(Place source, ObjectNode fields) {
    fields
        .putArray("sources")
        .addObject()
        .putObject(source.isConfigMap() ? "configMapRef" : "secretRef")
        .put("namespace", source.namespace())
        .put("name", source.name());
    return fields;
  }

  static void compute(ObjectNode fields) {
    fields.putObject("computed").putObject(Spec.COMPUTED_KEY).put("template", Spec.TEMPLATE);
  }

  static void requirePassword(ObjectNode fields) {
    fields.putObject("safeguards").putArray("requiredKeys").add(Spec.PASSWORD);
  }

  static ObjectNode stage(String name, String wait, boolean approval) {
    ObjectNode stage = object().put("name", name).put("wait", wait).put("approval", approval);
    stage.putObject("namespaceSelector").putObject("matchLabels").put("env", name);
    return stage;
  }
}
