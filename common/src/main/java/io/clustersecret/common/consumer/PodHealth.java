package io.clustersecret.common.consumer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a Pod fares, as its status has shown it over time. A <em>setback</em> is a container that
 * fails, or that stops being ready by itself.
 *
 * @param since when it last became ready or unready
 * @param reason the Pod's own word for its trouble, such as CrashLoopBackOff; empty if it has none
 * @param crashCount how often its containers have ended in all
 * @param crashes the times of the last few
 * @param lapses the last few times at which it stopped being ready
 * @param unwatchedFrom when it started, if it became ready before we first saw it; otherwise null
 * @param rebootedAt when a restart of its node last ended a container
 */
public record PodHealth(
    State state,
    Instant since,
    String reason,
    int crashCount,
    List<Instant> crashes,
    List<Instant> lapses,
    @Nullable Instant unwatchedFrom,
    Instant rebootedAt) {
  /** How many setbacks of each sort are remembered. */
  public static final int REMEMBERED = 3;

  private static final String CRASH_LOOP = "CrashLoopBackOff";

  /** How a container ends when its node is restarted. */
  private static final Set<String> ENDED_WITH_NODE = Set.of("Unknown", "ContainerStatusUnknown");

  /** Why a container cannot start, where the data may be the cause: a key is missing, say. */
  private static final Set<String> CANNOT_START =
      Set.of("CreateContainerConfigError", "CreateContainerError", "RunContainerError");

  public enum State {
    /** No container runs yet. */
    PENDING,
    /** It runs, and has never been ready. */
    STARTING,
    READY,
    /** It has not recovered from a setback, or cannot start. */
    DOWN,
    /** Its containers were last seen ready, but the Pod is not: its node is lost. */
    CUT_OFF
  }

  /**
   * A change that we see happen is dated {@code now}, since a node's clock may be wrong.
   *
   * @param last null at the first sight of this Pod
   * @param leaving whether it is being deleted or evicted, which is no setback
   */
  static PodHealth of(
      JsonNode pod, Instant createdAt, boolean leaving, @Nullable PodHealth last, Instant now) {
    JsonNode status = pod.path("status");
    Containers containers = new Containers(status);
    boolean ready = condition(status, "Ready").path("status").asText().equals("True");
    boolean gateShut =
        pod.at("/spec/readinessGates")
            .valueStream()
            .anyMatch(
                gate ->
                    !condition(status, gate.path("conditionType").asText())
                        .path("status")
                        .asText()
                        .equals("True"));
    boolean ownFault =
        !containers.areReady() || (gateShut && (last == null || last.state != State.CUT_OFF));
    List<Instant> reboots = containers.endsWithNode(createdAt);
    Instant rebootedBefore = last == null ? Instant.EPOCH : last.rebootedAt;
    Instant rebootedAt =
        reboots.stream().reduce(rebootedBefore, (one, other) -> one.isAfter(other) ? one : other);
    boolean blameless = leaving || rebootedAt.isAfter(rebootedBefore);
    List<Instant> crashes;
    List<Instant> lapses;
    Instant since;
    Instant unwatchedFrom;
    if (last == null) {
      since = timeOf(condition(status, "Ready").path("lastTransitionTime"), now).orElse(createdAt);
      Instant started = containers.latest("startedAt", now).orElse(createdAt);
      // Status dates only the last crash. The others came after the Pod's creation.
      int count = leaving ? 0 : containers.crashCount() - reboots.size();
      crashes =
          adding(
              adding(List.of(), createdAt, count - 1),
              containers.latest("finishedAt", now).orElse(createdAt),
              Math.min(count, 1));
      boolean lapsed =
          !blameless && containers.anyRuns() && !containers.areReady() && since.isAfter(started);
      lapses = lapsed ? List.of(since) : List.of();
      unwatchedFrom = ready ? started : null;
    } else {
      boolean wasReady = last.state == State.READY;
      since = wasReady == ready ? last.since : now;
      crashes =
          adding(last.crashes, now, blameless ? 0 : containers.crashCount() - last.crashCount);
      lapses = adding(last.lapses, now, !blameless && wasReady && !ready && ownFault ? 1 : 0);
      unwatchedFrom = ready ? last.unwatchedFrom : null;
    }
    State state =
        ready
            ? State.READY
            : containers.stateWhenUnready(ownFault, !crashes.isEmpty() || !lapses.isEmpty());
    // A crash loop shows other reasons in passing, which would make our status flicker.
    String reason =
        last != null && last.reason.equals(CRASH_LOOP) && !crashes.isEmpty()
            ? CRASH_LOOP
            : containers.reason();
    return new PodHealth(
        state, since, reason, containers.crashCount(), crashes, lapses, unwatchedFrom, rebootedAt);
  }

  /** At most {@link #REMEMBERED}. A crash that also makes the Pod unready counts once. */
  public int setbacksSince(Instant time) {
    return (int)
        Math.max(
            crashes.stream().filter(at -> !at.isBefore(time)).count(),
            lapses.stream().filter(at -> !at.isBefore(time)).count());
  }

  /** Whether it had a setback after that time, or may have had one before we first saw it. */
  public boolean stumbledAfter(Instant time) {
    return setbacksSince(time.plusMillis(1)) > 0
        || (unwatchedFrom != null && unwatchedFrom.isBefore(time) && since.isAfter(time));
  }

  /** For messages about a Pod that is not well. */
  public String trouble() {
    return reason.isEmpty() ? "not ready" : reason;
  }

  private static List<Instant> adding(List<Instant> times, Instant time, int count) {
    if (count <= 0) {
      return times;
    }
    List<Instant> all = new ArrayList<>(times);
    all.addAll(Collections.nCopies(Math.min(count, REMEMBERED), time));
    return List.copyOf(all.subList(Math.max(0, all.size() - REMEMBERED), all.size()));
  }

  static JsonNode condition(JsonNode status, String type) {
    return status
        .path("conditions")
        .valueStream()
        .filter(condition -> condition.path("type").asText().equals(type))
        .findAny()
        .orElse(MissingNode.getInstance());
  }

  private static Optional<Instant> timeOf(JsonNode text, Instant atLatest) {
    return Optional.ofNullable(ChangeTime.parse(text.asText()))
        .map(time -> Collections.min(List.of(time.instant(), atLatest)));
  }

  /** The statuses of a Pod's containers. Ephemeral ones are for debugging, and do not count. */
  private record Containers(JsonNode status) {
    Stream<JsonNode> all() {
      return Stream.of("initContainerStatuses", "containerStatuses")
          .flatMap(list -> status.path(list).valueStream());
    }

    boolean areReady() {
      JsonNode condition = condition(status, "ContainersReady");
      return condition.isMissingNode()
          ? anyRuns()
              && status
                  .path("containerStatuses")
                  .valueStream()
                  .allMatch(each -> each.path("ready").asBoolean())
          : condition.path("status").asText().equals("True");
    }

    boolean anyRuns() {
      return all().anyMatch(each -> each.path("state").has("running"));
    }

    /** {@code restartCount} rises only when the next container starts. */
    int crashCount() {
      return all()
          .mapToInt(each -> each.path("restartCount").asInt() + (awaitsRestart(each) ? 1 : 0))
          .sum();
    }

    /** The times of the containers' last ends that were their node's doing. */
    List<Instant> endsWithNode(Instant ifUnknown) {
      return all()
          .map(Containers::lastEnd)
          .filter(end -> ENDED_WITH_NODE.contains(end.path("reason").asText()))
          .map(end -> timeOf(end.path("finishedAt"), Instant.MAX).orElse(ifUnknown))
          .toList();
    }

    Optional<Instant> latest(String field, Instant now) {
      return all()
          .flatMap(each -> each.findValues(field).stream())
          .flatMap(text -> timeOf(text, now).stream())
          .max(Comparator.naturalOrder());
    }

    State stateWhenUnready(boolean ownFault, boolean hadSetback) {
      if (!ownFault) {
        return State.CUT_OFF;
      }
      if (hadSetback || CANNOT_START.contains(reason())) {
        return State.DOWN;
      }
      return anyRuns() ? State.STARTING : State.PENDING;
    }

    String reason() {
      Stream<JsonNode> waiting = all().map(each -> each.at("/state/waiting/reason"));
      Stream<JsonNode> ended = all().map(each -> lastEnd(each).path("reason"));
      Stream<JsonNode> unscheduled = Stream.of(condition(status, "PodScheduled").path("reason"));
      return Stream.of(waiting, ended, unscheduled)
          .flatMap(reasons -> reasons.map(JsonNode::asText))
          .filter(reason -> !List.of("", "PodInitializing", "Completed").contains(reason))
          .findFirst()
          .map(Text::brief)
          .orElse("");
    }

    private static boolean awaitsRestart(JsonNode container) {
      return container.at("/state/terminated/exitCode").asInt() != 0
          || (container.path("state").has("waiting")
              && container.path("lastState").has("terminated"));
    }

    private static JsonNode lastEnd(JsonNode container) {
      JsonNode present = container.at("/state/terminated");
      return present.isObject() ? present : container.at("/lastState/terminated");
    }
  }
}
