package io.clustersecret.controller.status;

import io.clustersecret.common.copy.SecretMarks;
import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Reason;
import io.clustersecret.controller.cache.Definition;
import io.clustersecret.controller.metrics.Metrics;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventSource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectReference;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records one ClusterSecret's changes of state as Kubernetes Events. One that repeats is counted,
 * not made again.
 */
final class Events {
  private static final Logger LOG = LoggerFactory.getLogger(Events.class);

  /** Where Kubernetes keeps the Events of cluster-scoped objects. */
  private static final String PATH = Paths.namespace("default") + "/events";

  private static final int LONGEST_MESSAGE = 1000;

  private record Series(String event, int count) {}

  private final Api api;
  private final Metrics metrics;
  private final Map<Reason, Series> series = new EnumMap<>(Reason.class);

  Events(Api api, Metrics metrics) {
    this.api = api;
    this.metrics = metrics;
  }

  /** An Event is a courtesy: if it cannot be written, it is dropped. */
  void record(Definition subject, Reason reason, String message, Instant time) {
    String now = time.truncatedTo(ChronoUnit.SECONDS).toString();
    Event event = new Event();
    event.setLastTimestamp(now);
    event.setMessage(message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)));
    try {
      Series last = series.get(reason);
      if (last != null) {
        event.setCount(last.count() + 1);
        Request again = Request.patch(PATH + "/" + last.event(), Request.MERGE_PATCH, event);
        // It may have expired.
        if (metrics.count("event", () -> api.find(again)).isPresent()) {
          series.put(reason, new Series(last.event(), last.count() + 1));
          return;
        }
      }
      event.setCount(1);
      event.setFirstTimestamp(now);
      event.setReason(reason.name());
      event.setType(reason == Reason.Synced || reason == Reason.Suspended ? "Normal" : "Warning");
      event.setMetadata(new ObjectMeta());
      event.getMetadata().setGenerateName("clustersecret-");
      event.setSource(new EventSource(SecretMarks.MANAGER, null));
      event.setInvolvedObject(referenceTo(subject));
      Event created =
          metrics.count("event", () -> api.send(Request.post(PATH, event), Api.model(Event.class)));
      series.put(reason, new Series(created.getMetadata().getName(), 1));
    } catch (ApiFailure e) {
      LOG.debug("Dropped an Event of {}: {}", subject.name(), e.getMessage());
    }
  }

  private static ObjectReference referenceTo(Definition subject) {
    ObjectReference reference = new ObjectReference();
    reference.setApiVersion("clustersecret.io/v1");
    reference.setKind("ClusterSecret");
    reference.setName(subject.name());
    reference.setUid(subject.revision().uid());
    return reference;
  }
}
