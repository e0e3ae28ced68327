package io.clustersecret.e2e.model;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;

/** A ClusterSecret's field {@code rollout}, in the forms that a {@link Script} draws. */
record Rollout(JsonNode fields) {
  /** It selects the namespaces whose label "env" is its name. */
  record Stage(String name, Duration waitTime, boolean approval) {}

  List<Stage> stages() {
    return fields
        .path("stages")
        .valueStream()
        .map(
            stage ->
                new Stage(
                    stage.path("name").asText(),
                    Duration.parse("PT" + stage.path("wait").asText()),
                    stage.path("approval").asBoolean()))
        .toList();
  }

  /** The stages that come before the one with this name; all of them, if there is no such stage. */
  List<Stage> before(String name) {
    return stages().stream().takeWhile(stage -> !stage.name().equals(name)).toList();
  }

  boolean undoesOnFailure() {
    return fields.path("undoOnFailure").asBoolean();
  }

  boolean isInWindow(Instant now) {
    JsonNode window = fields.at("/windows/0");
    if (window.isMissingNode()) {
      return true;
    }
    LocalTime time = LocalTime.ofInstant(now, ZoneId.of(window.path("timeZone").asText()));
    LocalTime from = LocalTime.parse(window.path("from").asText());
    LocalTime to = LocalTime.parse(window.path("to").asText());
    return from.isBefore(to)
        ? time.isAfter(from) && time.isBefore(to)
        : time.isAfter(from) || time.isBefore(to);
  }
}
