package io.clustersecret.common.rules;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.model.RolloutPolicy;
import io.clustersecret.common.model.Selection;
import io.clustersecret.common.model.Stage;
import io.clustersecret.common.text.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads {@code rollout}. */
public final class RolloutRules {
  private static final int MAX_STAGES = 10;
  private static final int MAX_RESTARTS = 1000;
  private static final int DEFAULT_RESTARTS = 5;
  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(10);
  private static final Duration DEFAULT_WAIT = Duration.ofMinutes(1);
  private static final Duration LONGEST = Duration.ofDays(30);

  /** A ClusterSecret's record keeps the selections of two revisions. */
  private static final int MAX_SELECTION_BYTES = 64 * 1024;

  private RolloutRules() {}

  /** Null if the field is absent. */
  static @Nullable RolloutPolicy read(Field root, Settings settings) {
    Field rollout = root.get("rollout");
    if (!rollout.isObjectOf(
        "restart", "maxRestarts", "timeout", "stages", "undoOnFailure", "windows")) {
      return null;
    }
    List<Stage> stages = stages(rollout.get("stages"));
    if (!stages.isEmpty() && isTooLarge(selectionOf(root.node()))) {
      rollout
          .get("stages")
          .reject("needs a selection of namespaces that is at most 64 KiB as JSON; shorten it");
    }
    boolean undoOnFailure = rollout.get("undoOnFailure").flag();

    Duration timeout = duration(rollout.get("timeout"), DEFAULT_TIMEOUT);
    if (timeout.isZero()) {
      rollout
          .get("timeout")
          .reject("is zero, so every restart would fail; give a time such as 10m");
    }
    return new RolloutPolicy(
        restart(rollout.get("restart"), settings),
        maxRestarts(rollout.get("maxRestarts")),
        timeout,
        stages,
        undoOnFailure,
        WindowRules.read(rollout.get("windows")));
  }

  /** The fields of a manifest that select its namespaces. */
  public static JsonNode selectionOf(JsonNode manifest) {
    ObjectNode fields = Json.object();
    for (String name : List.of("matchNamespace", "avoidNamespaces", "namespaceSelector", "anyOf")) {
      if (manifest.hasNonNull(name)) {
        fields.set(name, manifest.get(name));
      }
    }
    return fields;
  }

  /** Reads what {@link #selectionOf} wrote. Empty if it is not a valid selection. */
  public static Optional<Selection> parseSelection(JsonNode fields) {
    List<Problem> problems = new ArrayList<>();
    Selection selection = SelectionRules.read(new Field("", fields, problems));
    return fields.isObject() && problems.isEmpty() ? Optional.of(selection) : Optional.empty();
  }

  private static RolloutPolicy.Restart restart(Field field, Settings settings) {
    RolloutPolicy.Restart restart = field.policy(RolloutPolicy.Restart.Never);
    if (restart != RolloutPolicy.Restart.Never && !settings.restarts()) {
      field.reject(
          "this installation has restarts switched off; remove the field, or set the chart's restarts to true");
    }
    return restart;
  }

  private static boolean isTooLarge(JsonNode selection) {
    try {
      return Json.MAPPER.writeValueAsBytes(selection).length > MAX_SELECTION_BYTES;
    } catch (JsonProcessingException nestedTooDeeply) {
      return true;
    }
  }

  private static int maxRestarts(Field field) {
    JsonNode count = field.node();
    if (field.isPresent()
        && !(count.isInt() && count.asInt() >= 1 && count.asInt() <= MAX_RESTARTS)) {
      field.reject("must be a whole number from 1 to " + MAX_RESTARTS + ", without quotes");
    }
    return count.asInt(DEFAULT_RESTARTS);
  }

  private static List<Stage> stages(Field list) {
    List<Stage> stages = new ArrayList<>();
    for (Field item : list.items(MAX_STAGES)) {
      if (!item.isAbsentOrObjectOf(
          "name", "matchNamespace", "namespaceSelector", "wait", "approval")) {
        continue;
      }
      Optional<String> name = Syntax.STAGE.read(item.get("name"));
      if (stages.stream().map(Stage::name).anyMatch(name.orElse("-")::equals)) {
        item.get("name").reject("an earlier stage has this name; give each its own");
      }
      if (!item.get("matchNamespace").isPresent() && !item.get("namespaceSelector").isPresent()) {
        item.reject(
            "needs matchNamespace or namespaceSelector. The namespaces of no stage come last by themselves");
      }
      boolean approval = item.get("approval").flag();
      stages.add(
          new Stage(
              name.orElse(""),
              SelectionRules.readTerm(item),
              duration(item.get("wait"), approval ? Duration.ZERO : DEFAULT_WAIT),
              approval));
    }
    return List.copyOf(stages);
  }

  private static Duration duration(Field field, Duration byDefault) {
    return field.isPresent() ? Durations.read(field, LONGEST) : byDefault;
  }
}
