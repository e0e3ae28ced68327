package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/**
 * One ClusterSecret with stages and restarts, which is rotated, steered, edited and restored while
 * its Pods come, crash and go. Each stage has one namespace for good, and others move among them.
 */
final class RolloutScript extends Script {
  private static final List<String> NAMED = List.of("canary", "staging");
  private static final List<String> ENVS = List.of("canary", "staging", "prod");

  /** Fewer than the default of {@code maxRestarts}, so that no restart waits for another. */
  private static final int MOST_WORKLOADS = 4;

  private final String name;
  private final Place source;
  private final List<String> lasting;
  private final Deque<Step.Undeploy> workloads = new ArrayDeque<>();
  private int deployed;

  RolloutScript(long seed, String prefix) {
    super(seed, prefix);
    name = prefix + "staged";
    source = Place.secret(home, prefix + "source");
    lasting = List.of(home, prefix + "staging", prefix + "prod");
  }

  @Override
  void furnish() {
    for (int i = 0; i < lasting.size(); i++) {
      add(new Step.PutNamespace(lasting.get(i), new State.Tags(ENVS.get(i), "")));
    }
    add(new Step.PutSource(source, Map.of(Spec.PASSWORD, value())));
    add(new Step.Create(name, fields()));
    // Otherwise a later revision could be the first that goes out, and so be unstaged.
    add(new Step.AwaitReady(name));
    for (int i = random.nextInt(MOST_WORKLOADS); i > 0; i--) {
      deploy();
    }
  }

  /** A backup is taken at rest, since it could otherwise have half of a step. */
  @Override
  void resume() {
    if (random.nextInt(8) == 0) {
      ObjectNode fields = spec().fields();
      add(new Step.BackUp(name));
      add(new Step.Delete(name, true));
      add(new Step.Restore(name, fields, random.nextInt(4) > 0));
    }
  }

  @Override
  void draw() {
    int dice = random.nextInt(100);
    ObjectNode patch = object();
    if (spec().suspended() && random.nextBoolean()) {
      add(new Step.Edit(name, patch.put("suspend", false)));
    } else if (dice < 18) {
      rotate();
    } else if (dice < 20) {
      patch.putObject("stringData").put("token", value());
      add(new Step.Edit(name, patch));
    } else if (dice < 24) {
      patch.putObject("target").putObject("labels").put("tier", orNull(pick(ENVS)));
      add(new Step.Edit(name, patch));
    } else if (dice < 26) {
      add(new Step.Edit(name, patch.put("suspend", true)));
    } else if (dice < 27) {
      add(new Step.Remove(source));
    } else if (dice < 30) {
      add(new Step.Steer(name, Step.Order.UNDO, ""));
      add(new Step.Pause(random.nextInt(500, 2500)));
      add(new Step.Steer(name, Step.Order.RETRY, ""));
    } else if (dice < 47) {
      Step.Order order = dice < 38 ? Step.Order.APPROVE : pick(List.of(Step.Order.values()));
      add(
          new Step.Steer(
              name, order, order == Step.Order.APPROVE && dice % 3 > 0 ? pick(NAMED) : ""));
    } else if (dice < 57) {
      deploy();
    } else if (dice < 65) {
      add(new Step.DeletePods(withPods()));
    } else if (dice < 73) {
      add(new Step.Crash(withPods(), pick(List.of(1, 1, 3)), random.nextBoolean()));
    } else if (dice < 84) {
      editRollout(patch.putObject("rollout"));
      add(new Step.Edit(name, patch));
    } else if (dice < 93) {
      moveNamespace();
    } else {
      harm(spec().targetIn(pick(List.copyOf(state().namespaces().keySet()))));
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
    if (random.nextBoolean()) {
      fields.put("deletionPolicy", "Orphan");
    }
    ObjectNode rollout =
        fields
            .putObject("rollout")
            .put("restart", "OptIn")
            .put("undoOnFailure", random.nextInt(3) == 0);
    putStages(rollout, NAMED);
    return fields;
  }

  /** A second restart waits for a minute, so the user often replaces the Pods without it. */
  private void rotate() {
    add(
        new Step.PutSource(
            source,
            random.nextInt(4) == 0
                ? Map.of(Spec.PASSWORD, value() + Workloads.POISON)
                : sourceValues()));
    if (random.nextBoolean()) {
      add(new Step.Pause(random.nextInt(1000, 2500)));
      add(new Step.DeletePods(withPods()));
    }
  }

  private void editRollout(ObjectNode patch) {
    int dice = random.nextInt(10);
    if (dice < 5 || !spec().hasStages()) {
      putStages(
          patch,
          pick(
              List.of(
                  NAMED,
                  NAMED,
                  List.of("staging", "canary"),
                  List.of("canary"),
                  List.of("staging"))));
    } else if (dice < 6) {
      patch.putNull("stages");
    } else if (dice < 7) {
      patch.put("undoOnFailure", !spec().rollout().undoesOnFailure());
    } else {
      // It has been open for an hour, or opens in six.
      ZoneId zone = ZoneId.of(pick(List.of("UTC", "Asia/Kolkata")));
      LocalTime from =
          LocalTime.now(zone)
              .truncatedTo(ChronoUnit.MINUTES)
              .plusHours(spec().rollout().isInWindow(Instant.now()) ? 6 : -1);
      patch
          .putArray("windows")
          .addObject()
          .put("from", from.toString())
          .put("to", from.plusHours(4).toString())
          .put("timeZone", zone.getId());
    }
  }

  private void putStages(ObjectNode rollout, List<String> names) {
    var stages = rollout.putArray("stages");
    names.forEach(
        stage -> stages.add(stage(stage, pick(List.of("0s", "4s")), random.nextInt(4) == 0)));
  }

  private void moveNamespace() {
    List<String> roaming =
        state().namespaces().keySet().stream().filter(each -> !lasting.contains(each)).toList();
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

  private void deploy() {
    if (workloads.size() == MOST_WORKLOADS || (!workloads.isEmpty() && random.nextInt(3) == 0)) {
      add(workloads.remove());
    }
    Place copy = spec().targetIn(withPods());
    String workload = prefix + "app-" + ++deployed;
    workloads.add(new Step.Undeploy(copy.namespace(), workload));
    add(consumerOf(copy, workload));
  }

  private String withPods() {
    return lasting.get(pick(List.of(0, 0, 0, 1, 1, 2)));
  }

  private Spec spec() {
    return state().specs().get(name);
  }
}
