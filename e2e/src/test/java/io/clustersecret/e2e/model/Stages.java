package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * Follows the revisions of one ClusterSecret. It holds them to the invariants that a stage opens
 * only on evidence or by an order, and that only an undo takes a namespace back.
 */
final class Stages {
  /** The controller only estimates the API server's clock. */
  private static final Duration CLOCK_ERROR = Duration.ofSeconds(1);

  private final String name;
  private final Sightings seen;
  private final Consumers consumers;

  /** By the names of their Secrets. */
  private final Map<String, Revision> revisions = new HashMap<>();

  /** The annotations that were set since the ClusterSecret was created. */
  private final Map<String, String> orders = new HashMap<>();

  /** Each list of names that the stages have had. */
  private final Set<List<String>> layouts = new HashSet<>();

  private boolean backupWasContradicted;

  Stages(String name, Sightings seen, Consumers consumers) {
    this.name = name;
    this.seen = seen;
    this.consumers = consumers;
  }

  /** The values that may still go out. */
  List<Map<String, String>> inPlay() {
    return live().map(revision -> revision.values).toList();
  }

  /** Numbers begin again after a restore without the revisions, so this is the latest of them. */
  Optional<Revision> numbered(long number) {
    return revisions.values().stream()
        .filter(revision -> revision.number == number)
        .max(Comparator.comparingLong(revision -> revision.bornAt));
  }

  boolean wereRearranged() {
    return layouts.size() > 1;
  }

  long countStored() {
    return revisions.values().stream().filter(revision -> revision.stored).count();
  }

  /** Whether this revision or a later one has been undone. */
  boolean isUndoneSince(long number) {
    return revisions.values().stream().anyMatch(each -> each.undoneAt > 0 && each.number >= number);
  }

  /** Whether this annotation has this value, and did not come with a restore. */
  boolean isOrdered(String annotation, Object value) {
    return value.toString().equals(orders.get(annotation));
  }

  /** Returns whether it is a new one. */
  boolean noteRevision(Stored secret, Recorder.Change change, boolean byUser, Past past) {
    Revision known = revisions.get(secret.place().name());
    if (known != null && known.values.equals(secret.values())) {
      known.stored = !change.deletion();
      known.restored |= byUser;
      known.awaitsTakeover = byUser && known.stored;
      return false;
    }
    Revision born =
        new Revision(secret, Instant.parse(change.object().getMetadata().getCreationTimestamp()));
    revisions.put(secret.place().name(), born);
    // Data that no copy contradicts goes everywhere.
    Spec spec = past.specs(name).findFirst().orElseThrow();
    born.finished =
        past.lastingNamespaces(spec::selects).stream()
            .allMatch(
                namespace ->
                    seen.lately(spec.targetIn(namespace))
                        .anyMatch(
                            copy ->
                                copy.map(Stored::values).orElse(born.values).equals(born.values)));
    return true;
  }

  /** Whether a restore may have found a copy with data that no restored revision has. */
  boolean backupWasContradicted() {
    return backupWasContradicted;
  }

  private void compareBackupWithCopies(Past past) {
    List<Map<String, String>> restored =
        live().filter(revision -> revision.restored).map(revision -> revision.values).toList();
    backupWasContradicted |=
        live().anyMatch(revision -> revision.awaitsTakeover)
            && past.specs(name)
                .flatMap(spec -> past.now().namespaces().keySet().stream().map(spec::targetIn))
                .flatMap(seen::lately)
                .flatMap(Optional::stream)
                .anyMatch(copy -> !restored.contains(copy.values()));
  }

  /** {@code before} is null for a create. */
  void noteOrders(JsonNode before, JsonNode after) {
    if (before == null) {
      orders.clear();
      return;
    }
    for (Step.Order order : Step.Order.values()) {
      String value = after.at("/metadata/annotations").path(order.annotation()).asText();
      if (!value.equals(before.at("/metadata/annotations").path(order.annotation()).asText())) {
        orders.put(order.annotation(), value);
        String[] parts = value.split("/", -1);
        numbered(Long.parseLong(parts[0])).ifPresent(revision -> obey(order, parts, revision));
      }
    }
  }

  Optional<String> judgeRecord(JsonNode rollout, long version, Past past) {
    Revision newest = numbered(rollout.at("/revisions/newest/number").asLong()).orElse(null);
    if (newest == null || newest.undoneAt > 0 || !rollout.path("progress").has("undone")) {
      return Optional.empty();
    }
    newest.undoneAt = version;
    boolean asked =
        newest.mayBeUndone
            || (past.specs(name).anyMatch(spec -> spec.rollout().undoesOnFailure())
                && consumers
                    .pods()
                    .anyMatch(
                        pod ->
                            pod.crashes >= StageHealth.MOST_CRASHES && pod.goneAt > newest.bornAt));
    newest.mayBeUndone = true;
    return asked
        ? Optional.empty()
        : Optional.of("a revision was undone without an order or a failure");
  }

  /** Passes the stages that may have passed by now. Call it before and after each change. */
  void advance(Past past, Instant now) {
    compareBackupWithCopies(past);
    for (Spec spec : past.specs(name).toList()) {
      layouts.add(spec.rollout().stages().stream().map(Rollout.Stage::name).toList());
      live()
          .filter(revision -> !revision.finished)
          .forEach(revision -> advance(revision, spec, past, now));
    }
  }

  /** The world has settled with this status. */
  void settled(JsonNode status) {
    revisions.values().removeIf(revision -> !revision.stored);
    revisions.values().forEach(revision -> revision.healthyFor.clear());
    if (status.at("/rollout/undone").asBoolean()) {
      numbered(status.at("/rollout/revision").asLong()).ifPresent(undone -> undone.retired = true);
    }
  }

  /** For a write of the controller's that gave a copy other values. {@code before} may be null. */
  Optional<String> judgeWrite(Stored before, Stored copy, Past past) {
    if (!past.specs(name).allMatch(Spec::hasStages)) {
      return Optional.empty();
    }
    List<Revision> open =
        live()
            .filter(revision -> revision.values.equals(copy.values()))
            .filter(
                revision ->
                    past.tags(copy.place().namespace())
                        .anyMatch(tags -> mayReach(revision, tags.env(), past)))
            .toList();
    if (open.isEmpty()) {
      return Optional.of("a revision reached a stage that was not open");
    }
    // When the first revision with the copy's former values was stored; 0 if none has them.
    long held =
        revisions.values().stream()
            .filter(revision -> before != null && revision.values.equals(before.values()))
            .mapToLong(revision -> revision.bornAt)
            .min()
            .orElse(0);
    return open.stream().anyMatch(revision -> revision.bornAt > held)
            || revisions.values().stream().anyMatch(each -> each.mayBeUndone && each.bornAt >= held)
        ? Optional.empty()
        : Optional.of("a namespace went back without an undo");
  }

  /** For a {@code status.rollout} that names another revision or stage than it did. */
  Optional<String> judgeStatus(JsonNode rollout, Past past) {
    return numbered(rollout.path("revision").asLong())
        .filter(revision -> !rollout.path("undone").asBoolean())
        .filter(revision -> !mayReach(revision, rollout.path("stage").asText(), past))
        .map(revision -> "status has passed a stage without evidence");
  }

  private boolean mayReach(Revision revision, String stage, Past past) {
    return past.specs(name).anyMatch(spec -> revision.mayReach(stage, spec));
  }

  private void advance(Revision revision, Spec spec, Past past, Instant now) {
    StageHealth health = new StageHealth(revision, spec, past, seen, consumers);
    for (Rollout.Stage stage : spec.rollout().stages()) {
      if (revision.passed.contains(stage.name())) {
        continue;
      }
      health
          .healthySince(stage.name(), inPlay()::contains)
          .map(since -> Duration.between(since, now).plus(CLOCK_ERROR))
          .ifPresent(
              time ->
                  revision.healthyFor.merge(
                      stage.name(), time, BinaryOperator.maxBy(Comparator.naturalOrder())));
      Duration healthy = revision.healthyFor.get(stage.name());
      if (stage.approval() || healthy == null || healthy.compareTo(stage.waitTime()) < 0) {
        return;
      }
      revision.passed.add(stage.name());
    }
    revision.finished = true;
  }

  private static void obey(Step.Order order, String[] value, Revision revision) {
    if (order == Step.Order.UNDO) {
      revision.mayBeUndone = true;
    } else if (value.length > 1) {
      revision.passed.add(value[1]);
    } else if (order == Step.Order.APPROVE || order == Step.Order.EXPEDITE) {
      revision.finished = true;
    }
  }

  private Stream<Revision> live() {
    return revisions.values().stream().filter(revision -> !revision.retired);
  }
}
