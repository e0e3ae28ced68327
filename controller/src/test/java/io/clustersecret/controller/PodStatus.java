package io.clustersecret.controller;

import java.time.Instant;

/** A Pod's field {@code status} as a kubelet writes it, for {@link Manifests#json}. */
public final class PodStatus {
  private static final String STATUS =
      "status: {phase: 'Running', conditions: [{type: 'Ready', status: '%s'}, {type: 'ContainersReady', status: '%s'}], containerStatuses: [{name: 'app', restartCount: %d, %s}]}";
  private static final String RUNNING = "state: {running: {startedAt: '%s'}}";

  private PodStatus() {}

  public static String ready(Instant startedAt, int restarts) {
    return STATUS.formatted("True", "True", restarts, RUNNING.formatted(startedAt));
  }

  public static String unready(Instant startedAt) {
    return STATUS.formatted("False", "False", 0, RUNNING.formatted(startedAt));
  }

  /** The node controller changes only the condition Ready. */
  public static String nodeLost(Instant startedAt) {
    return STATUS.formatted("False", "True", 0, RUNNING.formatted(startedAt));
  }

  public static String crashed(Instant startedAt, int restarts) {
    return STATUS.formatted(
        "False",
        "False",
        restarts,
        "state: {waiting: {reason: 'CrashLoopBackOff'}}, lastState: {terminated: {exitCode: 1, reason: 'Error', startedAt: '%s'}}"
            .formatted(startedAt));
  }

  public static String unschedulable() {
    return "status: {phase: 'Pending', conditions: [{type: 'PodScheduled', status: 'False', reason: 'Unschedulable'}]}";
  }
}
