package io.clustersecret.cli.why;

import io.clustersecret.cli.kubectl.CommandFailure;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.Marks;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * An Event by which the controller tells a namespace that a copy fails there.
 *
 * @param copy the copy's name
 */
record FailureEvent(String clusterSecret, String copy, String time, String message) {

  /** The oldest comes first. */
  static List<FailureEvent> in(PermittedReads reader, String namespace)
      throws CommandFailure, ApiFailure {
    List<FailureEvent> failures = new ArrayList<>();
    Request events =
        Request.get(Paths.namespace(namespace) + "/events")
            .with("fieldSelector", "source=" + Marks.MANAGER);
    reader
        .listOnce(events, "the namespace's Events")
        .forEach(
            event -> {
              if (event.at("/related/kind").asText().equals("ClusterSecret")) {
                failures.add(
                    new FailureEvent(
                        event.at("/related/name").asText(),
                        event.at("/involvedObject/name").asText(),
                        event.path("lastTimestamp").asText(),
                        event.path("message").asText()));
              }
            });
    failures.sort(Comparator.comparing(FailureEvent::time));
    return failures;
  }

  String inWords() {
    return "an Event of " + time + " says that " + message;
  }
}
