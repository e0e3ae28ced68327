package io.clustersecret.controller.status;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Marks;
import io.clustersecret.controller.metrics.Metrics;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventSource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectReference;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the Kubernetes Events of one object. One that repeats is counted, not made again. */
final class EventWriter {
  private static final Logger LOG = LoggerFactory.getLogger(EventWriter.class);
  private static final int LONGEST_MESSAGE = 1000;

  private record Series(EventDraft.Subject subject, String event, int count) {}

  private final Api api;
  private final Metrics metrics;
  private final Map<String, Series> byReason = new HashMap<>(2);

  EventWriter(Api api, Metrics metrics) {
    this.api = api;
    this.metrics = metrics;
  }

  /** Returns whether it was written. An Event is a courtesy, so its failure fails nothing else. */
  boolean record(EventDraft draft, Instant time) {
    EventDraft.Subject subject = draft.subject();
    // Kubernetes keeps the Events of cluster-scoped objects in "default".
    String path =
        Paths.namespace(Objects.requireNonNullElse(subject.namespace(), "default")) + "/events";
    String now = time.truncatedTo(ChronoUnit.SECONDS).toString();
    String message = draft.message();
    Event event = new Event();
    event.setLastTimestamp(now);
    event.setMessage(message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)));
    try {
      Series last = byReason.get(draft.reason());
      if (last != null && last.subject().equals(subject)) {
        event.setCount(last.count() + 1);
        Request again = Request.patch(path + "/" + last.event(), Request.MERGE_PATCH, event);
        // The Event may have expired, and is then created again below.
        if (metrics.count("event", () -> api.find(again)).isPresent()) {
          byReason.put(draft.reason(), new Series(subject, last.event(), last.count() + 1));
          return true;
        }
      }
      event.setCount(1);
      event.setFirstTimestamp(now);
      event.setReason(draft.reason());
      event.setType(draft.warning() ? "Warning" : "Normal");
      event.setMetadata(new ObjectMeta());
      event.getMetadata().setGenerateName("clustersecret-");
      event.setSource(new EventSource(Marks.MANAGER, null));
      event.setInvolvedObject(referenceTo(subject));
      event.setRelated(draft.related() == null ? null : referenceTo(draft.related()));
      Event created =
          metrics.count("event", () -> api.send(Request.post(path, event), Api.model(Event.class)));
      byReason.put(draft.reason(), new Series(subject, created.getMetadata().getName(), 1));
      return true;
    } catch (ApiFailure e) {
      LOG.debug("Dropped an Event of {} {}: {}", subject.kind(), subject.name(), e.getMessage());
      return false;
    }
  }

  private static ObjectReference referenceTo(EventDraft.Subject subject) {
    ObjectReference reference = new ObjectReference();
    reference.setApiVersion(subject.apiVersion());
    reference.setKind(subject.kind());
    reference.setNamespace(subject.namespace());
    reference.setName(subject.name());
    reference.setUid(subject.uid());
    return reference;
  }
}
