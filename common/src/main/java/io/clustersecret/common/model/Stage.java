package io.clustersecret.common.model;

import java.time.Duration;
import java.util.List;

/**
 * Some namespaces that get new data before others do.
 *
 * @param waitTime its field {@code wait}: how long it must stay healthy before it passes
 * @param approval whether only a person can pass it. A person may pass any stage
 */
public record Stage(String name, Selection selection, Duration waitTime, boolean approval) {
  /**
   * The position of the first stage that selects the namespace; for the last stage, the size of the
   * list. A pattern that runs out of steps selects nothing, so such a namespace comes later.
   */
  public static int positionOf(List<Stage> stages, NamespaceView namespace) {
    for (int i = 0; i < stages.size(); i++) {
      Selection selection = stages.get(i).selection();
      if (selection.admitsLabels(namespace)
          && selection.objectionToName(namespace.name()) == null) {
        return i;
      }
    }
    return stages.size();
  }

  /** The position of the stage that is on trial; the size of the list once all have passed. */
  public static int firstNotPassed(List<Stage> stages, List<String> passed) {
    return (int) stages.stream().takeWhile(stage -> passed.contains(stage.name())).count();
  }
}
