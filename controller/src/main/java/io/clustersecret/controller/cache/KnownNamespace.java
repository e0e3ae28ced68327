package io.clustersecret.controller.cache;

import com.fasterxml.jackson.databind.JsonNode;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.common.time.Moment;
import org.jspecify.annotations.Nullable;

/**
 * A namespace in the cache.
 *
 * @param seenAt when we learnt of the last change that bears on its copies
 */
public record KnownNamespace(NamespaceView view, Moment seenAt) {
  static KnownNamespace of(JsonNode object, @Nullable KnownNamespace previous) {
    NamespaceView view = NamespaceView.of(object);
    if (previous != null
        && previous.view.uid().equals(view.uid())
        && previous.view.phase() == view.phase()
        && previous.view.labels().equals(view.labels())
        && previous.view.exclusions().equals(view.exclusions())) {
      return new KnownNamespace(view, previous.seenAt);
    }
    return new KnownNamespace(view, Moment.now());
  }

  public String name() {
    return view.name();
  }
}
