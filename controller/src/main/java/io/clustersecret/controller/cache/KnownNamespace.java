package io.clustersecret.controller.cache;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.time.Moment;
import org.jspecify.annotations.Nullable;

/**
 * A namespace in the cache.
 *
 * @param seenAt when we learnt of the last change that bears on its copies
 * @param versionSeenAt when we learnt of this resourceVersion. A new version that looks the same
 *     still counts, because a relist may have skipped an opt-out and its removal
 */
public record KnownNamespace(NamespaceView view, Moment seenAt, Moment versionSeenAt) {
  static KnownNamespace of(JsonNode object, @Nullable KnownNamespace previous) {
    NamespaceView view = NamespaceView.of(object);
    Moment now = Moment.now();
    if (previous != null
        && previous.view.uid().equals(view.uid())
        && previous.view.phase() == view.phase()
        && previous.view.labels().equals(view.labels())
        && previous.view.exclusions().equals(view.exclusions())) {
      boolean same = previous.view.version().equals(view.version());
      return new KnownNamespace(view, previous.seenAt, same ? previous.versionSeenAt : now);
    }
    return new KnownNamespace(view, now, now);
  }

  public String name() {
    return view.name();
  }
}
