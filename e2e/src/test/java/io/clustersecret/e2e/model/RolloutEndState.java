package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Says whether a staged rollout has gone as far as it can. Timing decides how many revisions there
 * were and where the last one stands, so both are taken from status, which must give a true reason.
 */
final class RolloutEndState {
  private final Spec spec;
  private final State state;
  private final Snapshot cluster;
  private final Stages stages;
  private final Consumers consumers;
  private final JsonNode rollout;
  private final long number;
  private final String stage;

  RolloutEndState(Spec spec, State state, Snapshot cluster, Stages stages, Consumers consumers) {
    this.spec = spec;
    this.state = state;
    this.cluster = cluster;
    this.stages = stages;
    this.consumers = consumers;
    rollout = cluster.statusOf(spec).path("rollout");
    number = rollout.path("revision").asLong();
    stage = rollout.path("stage").asText();
  }

  /** Ready's reason, once the copies are right. */
  String reason() {
    if (hasGivenUpTheOlder()) {
      return "RevisionLost";
    }
    if (isUndone()) {
      return "Undone";
    }
    if (stage.isEmpty()) {
      return "Synced";
    }
    return rollout.path("waitingFor").asText().equals("Repair") ? "Halted" : "RollingOut";
  }

  /** Empty if the namespace keeps whatever it holds. */
  Optional<Content> contentIn(String namespace) {
    Optional<Content> older = stored(rollout.path("previousRevision").asLong());
    if (isUndone()) {
      return older;
    }
    if (spec.rollout().before(state.namespaces().get(namespace).env()).size()
        <= spec.rollout().before(stage).size()) {
      return stored(number);
    }
    // One that has moved to a closed stage keeps any stored revision that it got before.
    return Optional.ofNullable(cluster.objects().get(spec.targetIn(namespace)))
        .filter(copy -> older.isPresent() && stages.inPlay().contains(copy.values()))
        .map(copy -> spec.holding(copy.values()))
        .or(() -> older);
  }

  List<String> problems(Content newest) {
    List<String> problems = new ArrayList<>();
    String of = "revision " + number + " of " + spec.name();
    if (!stored(number).equals(Optional.of(newest))) {
      problems.add(of + " should be " + newest + ", and is " + stored(number));
    } else if (!ordersAreObeyed()) {
      problems.add("an order for " + of + " is not carried out: " + rollout);
    } else if (!stage.isEmpty() && !hasReasonToWait()) {
      problems.add(of + " should go on: " + cluster.statusOf(spec).at("/conditions/0/message"));
    }
    return problems;
  }

  /** A damaged copy cannot be told from one with a revision that is newer than the backup. */
  private boolean hasGivenUpTheOlder() {
    return stages.backupWasContradicted()
        && !rollout.has("previousRevision")
        && cluster.statusOf(spec).at("/conditions/0/reason").asText().equals("RevisionLost");
  }

  private boolean ordersAreObeyed() {
    boolean waits = !stage.isEmpty();
    if (waits
        && (isOrdered(Step.Order.APPROVE, "") || isOrdered(Step.Order.APPROVE, "/" + stage))) {
      return false;
    }
    if (isOrdered(Step.Order.EXPEDITE, "") && !isUndone() && (waits || stages.countStored() > 1)) {
      return false;
    }
    if (isOrdered(Step.Order.UNDO, "") && !isUndone() && rollout.has("previousRevision")) {
      return false;
    }
    // A retry begins a new revision, unless this one has reached everyone meanwhile.
    return !isOrdered(Step.Order.RETRY, "") || reason().equals("Synced");
  }

  private boolean hasReasonToWait() {
    List<Place> places =
        state.namespaces().keySet().stream()
            .filter(
                name ->
                    state.selects(spec.name(), name)
                        && state.namespaces().get(name).env().equals(stage))
            .map(spec::targetIn)
            .toList();
    List<PodLife> pods = places.stream().flatMap(consumers::using).toList();
    boolean restored = stages.numbered(number).orElseThrow().restored;
    return switch (rollout.path("waitingFor").asText()) {
      case "Approval" ->
          restored
              || spec.rollout().stages().stream()
                  .anyMatch(each -> each.name().equals(stage) && each.approval());
      case "Window" -> !spec.rollout().isInWindow(Instant.now());
      case "Restarts" ->
          consumers.hasLostAnEvictedWorkload()
              || pods.stream()
                  .anyMatch(
                      pod ->
                          consumers.choiceOf(pod.workload) != Step.Restart.NEVER
                              && (pod.isDown() || !isCurrent(pod)));
      case "Evidence" ->
          places.isEmpty()
              || pods.stream().anyMatch(PodLife::isDown)
              || (hadConsumers(places) && pods.stream().noneMatch(this::isWitness));
      case "Repair" ->
          restored
              || (pods.stream().anyMatch(pod -> pod.crashes >= StageHealth.MOST_CRASHES)
                  && !(spec.rollout().undoesOnFailure() && rollout.has("previousRevision")));
      default -> false;
    };
  }

  /** A stage that takes another's position goes on with what was found there. */
  private boolean hadConsumers(List<Place> places) {
    return consumers.pods().anyMatch(pod -> stages.wereRearranged() || places.contains(pod.copy));
  }

  private boolean isWitness(PodLife pod) {
    return isCurrent(pod) && consumers.podsOf(pod.workload).allMatch(each -> each.crashes == 0);
  }

  private boolean isCurrent(PodLife pod) {
    return cluster.objects().containsKey(pod.copy)
        && pod.isNewerThan(cluster.objects().get(pod.copy));
  }

  private boolean isOrdered(Step.Order order, String suffix) {
    return stages.isOrdered(order.annotation(), number + suffix);
  }

  private boolean isUndone() {
    return rollout.path("undone").asBoolean();
  }

  private Optional<Content> stored(long revision) {
    return stages
        .numbered(revision)
        .filter(each -> each.stored)
        .map(each -> spec.holding(each.values));
  }
}
