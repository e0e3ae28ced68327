package io.clustersecret.webhook.spec;

import io.clustersecret.common.rules.Problem;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The problems and warnings of one review. Each step adds to the lists as it goes, so a step that
 * times out keeps what it has found.
 */
record Findings(List<Problem> problems, List<String> warnings) {
  Findings() {
    this(new CopyOnWriteArrayList<>(), new CopyOnWriteArrayList<>());
  }

  void warnOf(List<Problem> doubts) {
    doubts.forEach(doubt -> warnings.add(doubt.toString()));
  }
}
