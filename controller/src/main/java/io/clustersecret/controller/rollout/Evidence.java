package io.clustersecret.controller.rollout;

import static java.util.Objects.requireNonNull;

import io.clustersecret.common.consumer.Freshness;
import io.clustersecret.common.consumer.PodHealth;
import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.text.Text;
import io.clustersecret.controller.cache.WatchState;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What the copies and the Pods of one stage show about the newest revision. No I/O. */
final class Evidence {
  private static final int MOST_SETBACKS = PodHealth.REMEMBERED;
  private static final Duration LASTING_FAILURE = Duration.ofSeconds(30);

  /**
   * A write's next retry may be far off, so it is tried once more, and has this long to succeed.
   */
  private static final Duration LAST_CHANCE = Duration.ofSeconds(3);

  private final Observation seen;
  private final WakeTime wakeTime;
  private final Set<String> excused;
  private final String newest;
  private final Instant retriedAt;
  private final List<Observation.Copy> copies;
  private final List<ConsumerState> consumers;

  /** The consumers that have the revision in their namespace, and were not failing before it. */
  private final List<ConsumerState> judged;

  Evidence(
      Observation seen,
      WakeTime wakeTime,
      int stage,
      List<ConsumerState> all,
      RolloutRecord.Excused excused) {
    this.seen = seen;
    this.wakeTime = wakeTime;
    this.excused = Set.copyOf(excused.names());
    newest = requireNonNull(seen.wanted());
    retriedAt = RevisionHistory.retriedAt(seen.stored().record());
    copies =
        seen.copies()
            .all()
            .filter(copy -> copy.stage() == stage)
            .sorted(Comparator.comparing(Observation.Copy::namespace))
            .toList();
    consumers = all.stream().filter(consumer -> consumer.copy().stage() == stage).toList();
    judged =
        consumers.stream()
            .filter(
                consumer ->
                    consumer.copy().holds(newest) && !this.excused.contains(consumer.group().id()))
            .toList();
  }

  /**
   * What has failed, if anything has. While the stage is {@code halted}, a failing write need not
   * have lasted.
   */
  Optional<RolloutRecord.Halt> failure(boolean halted) {
    List<String> writes =
        failingWrites()
            .filter(copy -> halted || hasLasted(requireNonNull(copy.failure())))
            .map(copy -> copy.namespace() + " (" + requireNonNull(copy.failure()).message() + ")")
            .toList();
    if (!writes.isEmpty()) {
      return Optional.of(new RolloutRecord.Halt(Text.some(writes, 3), null));
    }
    if (seen.consumers().watch() != WatchState.WORKING) {
      return Optional.empty();
    }
    List<ConsumerState> failed =
        judged.stream()
            .filter(consumer -> consumer.restart() instanceof RestartState.Failed)
            .toList();
    return judged.stream()
        .flatMap(
            consumer ->
                consumer.pods().stream().flatMap(pod -> tooManySetbacks(consumer, pod).stream()))
        .findFirst()
        .or(
            () ->
                failed.isEmpty()
                    ? Optional.empty()
                    : Optional.of(new RolloutRecord.Halt(ConsumerState.inWords(failed), null)))
        .or(
            () ->
                judged.stream()
                    .flatMap(
                        consumer ->
                            consumer.pods().stream()
                                .flatMap(pod -> unreadyTooLong(consumer, pod).stream()))
                    .findFirst());
  }

  /** Whether enough is known to say that an earlier failure is over. */
  boolean showsEndOf(RolloutRecord.Halt halt) {
    WatchState watch = seen.consumers().watch();
    return (watch == WatchState.WORKING || watch == WatchState.SWITCHED_OFF)
        && awaitedCopies().isEmpty()
        && judged.stream()
            .flatMap(consumer -> consumer.pods().stream())
            .noneMatch(pod -> pod.view().uid().equals(halt.pod()) && pod.isOnTrial());
  }

  /** Whether a wait that began at that time must begin again. */
  boolean interrupts(Instant began) {
    return judged.stream()
        .anyMatch(
            consumer ->
                consumer.isRestarting()
                    || consumer.pods().stream()
                        .anyMatch(
                            pod ->
                                pod.isOnTrial()
                                    && (pod.is(PodHealth.State.DOWN)
                                        || pod.view().health().stumbledAfter(began))));
  }

  /** Why the stage is not healthy now; empty if it is. */
  Optional<Wait> lack(boolean hadConsumers) {
    List<String> awaited = awaitedCopies();
    if (!awaited.isEmpty()) {
      List<String> failing = failingWrites().map(Observation.Copy::namespace).toList();
      return Optional.of(
          Wait.of(
              Wait.For.Copies,
              failing.isEmpty() ? "" : ", which cannot be written in " + Text.some(failing)));
    }
    if (copies.stream().noneMatch(copy -> copy.holds(newest))) {
      return lacking(
          copies.isEmpty()
              ? "no selected namespace is in this stage"
              : "no namespace in this stage could be given the revision");
    }
    if (seen.consumers().watch() != WatchState.WORKING) {
      return lacking(ConsumerReport.whyUnseen(seen.consumers().watch()));
    }
    if (judged.stream().anyMatch(ConsumerState::isRestarting)) {
      return Optional.of(
          ConsumerState.awaitedWindow(judged)
              .map(opens -> new Wait(Wait.For.Window, "", opens, List.of()))
              .orElseGet(this::awaitedRestarts));
    }
    List<ConsumerState> down =
        judged.stream().filter(consumer -> hasPodOnTrial(consumer, PodHealth.State.DOWN)).toList();
    if (!down.isEmpty()) {
      return lacking("a Pod with the new data is failing: " + ConsumerState.inWords(down));
    }
    if (hadConsumers && !hasConsumers()) {
      return lacking("the stage's consumers are gone");
    }
    return hasConsumers() && judged.stream().noneMatch(Evidence::hasWitness)
        ? lacking(
            "no consumer is current and healthy: "
                + ConsumerState.inWords(consumers.stream().filter(Evidence::counts).toList()))
        : Optional.empty();
  }

  /** What has not tried the revision, because it was failing before. */
  List<String> notJudged() {
    return Stream.concat(
            consumers.stream().map(consumer -> consumer.group().id()),
            copies.stream().filter(copy -> !copy.holds(newest)).map(Observation.Copy::namespace))
        .filter(excused::contains)
        .toList();
  }

  boolean hasConsumers() {
    return consumers.stream().anyMatch(Evidence::counts);
  }

  boolean hasLastingConsumers() {
    return consumers.stream().anyMatch(Evidence::isLasting);
  }

  /** The namespaces whose failed write is due for its last chance. */
  List<String> dueForRetry() {
    return failingWrites()
        .filter(
            copy -> {
              Observation.Failure failure = requireNonNull(copy.failure());
              return failure.retriedAt() == null
                  && wakeTime.hasCome(failure.since().plus(LASTING_FAILURE));
            })
        .map(Observation.Copy::namespace)
        .toList();
  }

  /** It names only those that cannot go on, so that status is not written for each restart. */
  private Wait awaitedRestarts() {
    List<ConsumerState> held =
        judged.stream()
            .filter(each -> each.restart() instanceof RestartState.UnderWay && !each.holdsSlot())
            .toList();
    return Wait.of(Wait.For.Restarts, held.isEmpty() ? "" : ConsumerState.inWords(held));
  }

  private List<String> awaitedCopies() {
    return copies.stream()
        .filter(copy -> !copy.holds(newest) && copy.state() != Observation.Copy.State.FOREIGN)
        .filter(
            copy ->
                copy.state() != Observation.Copy.State.FAILING
                    || !excused.contains(copy.namespace()))
        .map(Observation.Copy::namespace)
        .toList();
  }

  private Stream<Observation.Copy> failingWrites() {
    return copies.stream()
        .filter(
            copy ->
                copy.failure() != null
                    && !copy.holds(newest)
                    && !excused.contains(copy.namespace()));
  }

  private boolean hasLasted(Observation.Failure failure) {
    return failure.retriedAt() != null && wakeTime.hasCome(failure.retriedAt().plus(LAST_CHANCE));
  }

  private Optional<RolloutRecord.Halt> tooManySetbacks(
      ConsumerState consumer, ConsumerState.Pod pod) {
    Instant change =
        Collections.max(
            List.of(consumer.change().instant().truncatedTo(ChronoUnit.SECONDS), retriedAt));
    return pod.isOnTrial() && pod.view().health().setbacksSince(change) >= MOST_SETBACKS
        ? Optional.of(
            new RolloutRecord.Halt(
                consumer.group().inWords() + " (" + pod.inWords() + ", for the third time)",
                pod.view().uid()))
        : Optional.empty();
  }

  private Optional<RolloutRecord.Halt> unreadyTooLong(
      ConsumerState consumer, ConsumerState.Pod pod) {
    if (!pod.isOnTrial() || !(pod.is(PodHealth.State.DOWN) || pod.is(PodHealth.State.STARTING))) {
      return Optional.empty();
    }
    Instant since =
        Collections.max(
            List.of(pod.view().health().since(), consumer.change().instant(), retriedAt));
    return wakeTime.hasCome(since.plus(seen.policy().timeout()))
        ? Optional.of(
            new RolloutRecord.Halt(
                consumer.group().inWords()
                    + " ("
                    + pod.inWords()
                    + ", for longer than the timeout)",
                null))
        : Optional.empty();
  }

  /**
   * A Job comes and goes, so it proves nothing. But while it is stale, the stage has a consumer.
   */
  private static boolean counts(ConsumerState consumer) {
    return isLasting(consumer) || consumer.isStale();
  }

  private static boolean isLasting(ConsumerState consumer) {
    Workload workload = consumer.group().workload();
    return (workload != null && workload.wantsPods())
        || consumer.pods().stream()
            .anyMatch(pod -> !pod.view().runsOnce() && !pod.view().leaving());
  }

  private static boolean hasWitness(ConsumerState consumer) {
    return consumer.pods().stream()
        .anyMatch(
            pod ->
                pod.freshness() == Freshness.CURRENT
                    && pod.isOnTrial()
                    && pod.is(PodHealth.State.READY));
  }

  private static boolean hasPodOnTrial(ConsumerState consumer, PodHealth.State state) {
    return consumer.pods().stream().anyMatch(pod -> pod.isOnTrial() && pod.is(state));
  }

  private static Optional<Wait> lacking(String what) {
    return Optional.of(Wait.of(Wait.For.Evidence, what));
  }
}
