package io.clustersecret.controller.rollout;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.clustersecret.common.consumer.PodView;
import io.clustersecret.common.consumer.RestartMark;
import io.clustersecret.common.consumer.Workload;
import io.clustersecret.common.copy.CachedObject;
import io.clustersecret.common.copy.DataAge;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.ChangeTime;
import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.ObjectName;
import io.clustersecret.common.model.ResourceVersion;
import io.clustersecret.common.text.Json;
import io.clustersecret.controller.cache.Caches;
import io.clustersecret.controller.cache.KnownNamespace;
import io.clustersecret.controller.metrics.Metrics;
import io.clustersecret.controller.plan.VersionedPlan;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends the restarts and evictions that were decided, and notes how each ended. */
final class Restarter {
  private static final Logger LOG = LoggerFactory.getLogger(Restarter.class);
  private static final Duration AFTER_CONFLICT = Duration.ofSeconds(1);
  private static final Duration AFTER_HICCUP = Duration.ofSeconds(5);
  private static final Duration AFTER_REFUSAL = Duration.ofSeconds(30);

  private final Api api;
  private final Caches caches;
  private final Metrics metrics;
  private final RolloutListener listener;

  Restarter(Api api, Caches caches, Metrics metrics, RolloutListener listener) {
    this.api = api;
    this.caches = caches;
    this.metrics = metrics;
    this.listener = listener;
  }

  void restart(
      VersionedPlan planned, ObjectName copy, ConsumerState consumer, LeaderMemory memory) {
    if (!isStillRight(planned, copy, consumer)) {
      return;
    }
    Workload workload = requireNonNull(consumer.group().workload());
    Instant now = api.serverClock().instant();
    RestartMark mark = markFor(workload, consumer.change(), now);
    ObjectNode patch = workload.version().newPatch();
    patch.withObject("/spec/template/metadata/annotations").put(Marks.RESTARTED, mark.toString());
    try {
      metrics.count(
          "restart",
          () ->
              api.send(
                  Request.patch(Paths.of(workload), Request.MERGE_PATCH, patch).metadataOnly()));
      memory.attempts.put(
          workload.uid(),
          new RestartAttempt.Sent(workload.version(), mark, slotSince(consumer, now)));
      LOG.info("ClusterSecret {}: restarted the {}", planned.name(), workload);
      listener.restarted(workload, copy);
    } catch (ApiFailure e) {
      memory.attempts.put(workload.uid(), unsent(workload, consumer.attempt(), e, now));
    }
  }

  /** Evicts this version of the Pod, and no other. */
  void evict(String clusterSecret, ObjectName copy, PodView pod, LeaderMemory memory) {
    ObjectNode eviction = Json.object().put("apiVersion", "policy/v1").put("kind", "Eviction");
    eviction.putObject("metadata").put("name", pod.name());
    eviction
        .withObject("/deleteOptions/preconditions")
        .put("uid", pod.uid())
        .put("resourceVersion", pod.version().toString());
    Request request =
        Request.post(
            Paths.namespace(pod.namespace()) + "/pods/" + pod.name() + "/eviction", eviction);
    Instant now = api.serverClock().instant();
    try {
      metrics.count("evict", () -> api.send(request));
      memory.evictions.put(pod.uid(), new Observation.Eviction(null, now.plus(AFTER_REFUSAL)));
      LOG.info(
          "ClusterSecret {}: evicted the Pod {}/{}", clusterSecret, pod.namespace(), pod.name());
      listener.evicted(pod, copy);
    } catch (ApiFailure e) {
      memory.evictions.put(
          pod.uid(),
          e.isExpected() && e.reason() != ApiFailure.Reason.Disruption
              ? new Observation.Eviction(null, now.plus(AFTER_CONFLICT))
              : new Observation.Eviction(
                  "cannot evict the Pod " + pod.name() + ": " + e.getMessage(),
                  retryAfter(e, now)));
    }
  }

  /** The copy may have changed or gone during the requests since the decision. */
  private boolean isStillRight(VersionedPlan planned, ObjectName name, ConsumerState consumer) {
    if (consumer.copy().state() == Observation.Copy.State.SOURCE) {
      return true;
    }
    KnownNamespace namespace = caches.namespaces().get(consumer.group().namespace());
    CachedObject copy = caches.objects().get(name.in(consumer.group().namespace()));
    return namespace != null
        && copy != null
        && copy.age().equals(consumer.copy().age())
        && planned.plan().desireIn(namespace.view()).expectsCopy()
        && copy.content() != null
        && consumer.copy().holds(copy.content().digest());
  }

  /**
   * The mark names the last change of every copy that the workload uses, so that one restart serves
   * them all.
   */
  private RestartMark markFor(Workload workload, ChangeTime change, Instant now) {
    Stream<ChangeTime> others =
        workload.uses().stream()
            .flatMap(used -> Stream.ofNullable(caches.objects().get(used.in(workload.namespace()))))
            .map(CachedObject::age)
            .filter(age -> age.exact() && !now.isBefore(age.since().credibleFrom()))
            .map(DataAge::since);
    return new RestartMark(
        ChangeTime.of(now), Stream.concat(Stream.of(change), others).collect(Collectors.toSet()));
  }

  private static Instant slotSince(ConsumerState consumer, Instant now) {
    if (!consumer.holdsSlot()) {
      return now;
    }
    if (consumer.attempt() instanceof RestartAttempt.Sent earlier) {
      return earlier.slotSince();
    }
    return consumer.attempt() == null
        ? Objects.requireNonNullElse(consumer.restartedAt(), now)
        : now;
  }

  private RestartAttempt unsent(
      Workload workload, @Nullable RestartAttempt last, ApiFailure failure, Instant now) {
    boolean conflict = failure.reason() == ApiFailure.Reason.Conflict;
    // After a conflict or a lost reply, the workload keeps its slot: its next version may be our
    // own write.
    ResourceVersion maybePatched =
        conflict || failure.isInconclusive() ? workload.version() : ResourceVersion.NONE;
    boolean repeated =
        last instanceof RestartAttempt.Unsent unsent
            && unsent.maybePatched().equals(workload.version());
    // A first conflict is ordinary. If no newer version follows, as when a proxy sent it, the next
    // one is reported.
    return conflict && !repeated
        ? new RestartAttempt.Unsent(
            maybePatched, ConsumerJudge.WAITING, false, now.plus(AFTER_CONFLICT))
        : new RestartAttempt.Unsent(
            maybePatched,
            "cannot restart it: " + failure.getMessage(),
            isRefusal(failure),
            retryAfter(failure, now));
  }

  private Instant retryAfter(ApiFailure failure, Instant now) {
    if (!failure.isExpected()) {
      metrics.error(failure.reason().name());
    }
    return now.plus(
        Collections.max(
            List.of(isRefusal(failure) ? AFTER_REFUSAL : AFTER_HICCUP, failure.retryAfter())));
  }

  private static boolean isRefusal(ApiFailure failure) {
    return !failure.isExpected()
        && !failure.isInconclusive()
        && failure.reason() != ApiFailure.Reason.Throttled;
  }
}
