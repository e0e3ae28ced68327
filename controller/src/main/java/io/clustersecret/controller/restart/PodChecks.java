package io.clustersecret.controller.restart;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.consumer.PodAge;
import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.ObjectName;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Looks at one consumer's Pods. They are listed and never watched: a consumer that is current stays
 * so until the next change, and the workload's own status tells when a stale one is worth another
 * look.
 */
final class PodChecks {
  private static final int FIRST_PAGE = 100;
  private static final Duration SHORTEST_GAP = Duration.ofSeconds(1);

  /** The gap grows with the Pods, so a large DaemonSet is not listed for each Pod it replaces. */
  private static final Duration GAP_FOR_EACH_POD = Duration.ofMillis(20);

  /** A workload's status leaves out its terminating Pods, so nothing tells when they are gone. */
  private static final Duration WHILE_TERMINATING = Duration.ofSeconds(3);

  private static final Duration LONGEST_GAP = Duration.ofMinutes(10);

  /** Our reading of the server's clock can be this far ahead. */
  private static final Duration CLOCK_ERROR = Duration.ofSeconds(1);

  private final Api api;
  private final InstantSource uptime;

  PodChecks(Api api, InstantSource uptime) {
    this.api = api;
    this.uptime = uptime;
  }

  boolean isDue(ConsumerState state, Memo.@Nullable Check last) {
    if (last == null || !last.change().equals(state.change())) {
      return state.change() != null;
    }
    boolean rolling =
        state.restart() == ConsumerState.Restart.UNDER_WAY && !state.workload().rolledOut();
    return last.stale() && !rolling && !uptime.instant().isBefore(last.nextFor(state.workload()));
  }

  /** Checks the Pods. Null if none is stale but the second of the change may not be over yet. */
  Memo.@Nullable Check check(
      Workload workload, ObjectName copy, ChangeTime change, Memo.@Nullable Check last)
      throws ApiFailure {
    if (last != null
        && last.stale()
        && !last.change().equals(change)
        && last.workload().equals(workload.version())) {
      // The Pods that missed the last change have missed this one too.
      return new Memo.Check(change, last.workload(), true, last.notBefore(), last.dueAt());
    }
    // A Pod that is made in the second of the change is stale, so that second must be over.
    boolean early = !change.precedes(api.serverClock().instant().minus(CLOCK_ERROR));
    List<PodAge> stale = new ArrayList<>();
    AtomicInteger listed = new AtomicInteger();
    Request pods =
        Request.get(Paths.namespace(workload.namespace()) + "/pods")
            .with("labelSelector", workload.selector());
    api.list(
        pods,
        FIRST_PAGE,
        Api.TREE,
        pod -> {
          listed.incrementAndGet();
          Optional.ofNullable(PodAge.of(pod, workload, copy, change)).ifPresent(stale::add);
        });
    if (stale.stream().anyMatch(PodAge::startedSince)) {
      JsonNode metadata =
          api.send(Request.get(Paths.of(copy.in(workload.namespace()))).metadataOnly())
              .path("metadata");
      Instant copyCreatedAt = Instant.parse(metadata.path("creationTimestamp").asText());
      stale.removeIf(pod -> pod.onlyWaitedFor(copyCreatedAt));
    }
    if (early && stale.isEmpty()) {
      return null;
    }
    Instant notBefore =
        uptime.instant().plus(SHORTEST_GAP).plus(GAP_FOR_EACH_POD.multipliedBy(listed.get()));
    boolean leaving = stale.stream().allMatch(PodAge::terminating);
    return new Memo.Check(
        change,
        workload.version(),
        !stale.isEmpty(),
        notBefore,
        notBefore.plus(leaving ? whileTerminating(change) : LONGEST_GAP));
  }

  /**
   * The gap grows with the change's age, because a Pod on a dead node stays terminating for days.
   */
  private Duration whileTerminating(ChangeTime change) {
    Duration tenthOfAge =
        Duration.between(change.instant(), api.serverClock().instant()).dividedBy(10);
    return Collections.min(List.of(LONGEST_GAP, WHILE_TERMINATING.plus(tenthOfAge)));
  }
}
