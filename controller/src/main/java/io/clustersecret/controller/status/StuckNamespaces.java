package io.clustersecret.controller.status;

import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.controller.finalizer.NamespaceFinalizers;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Reports the namespaces from which we cannot remove our finalizer, by Event and by metric. */
public final class StuckNamespaces implements NamespaceFinalizers.Listener {
  private final NamespaceEvents namespaceEvents;
  private final Set<String> terminating = ConcurrentHashMap.newKeySet();

  public StuckNamespaces(NamespaceEvents namespaceEvents) {
    this.namespaceEvents = namespaceEvents;
  }

  /** How many are waiting to be deleted. */
  public int count() {
    return terminating.size();
  }

  @Override
  public void cannotRelease(NamespaceView namespace, String why) {
    if (namespace.isTerminating()) {
      terminating.add(namespace.name());
    }
    String message = "cannot remove the finalizer " + Marks.FINALIZER + ": " + why;
    namespaceEvents.post(
        key(namespace.name()),
        new EventDraft(EventDraft.Subject.of(namespace), true, "FinalizerStuck", message),
        false);
  }

  @Override
  public void clearFailure(String namespace) {
    terminating.remove(namespace);
    namespaceEvents.withdraw(key(namespace));
  }

  private static NamespaceEvents.Key key(String namespace) {
    return new NamespaceEvents.Key(NamespaceEvents.Topic.FINALIZER, "", namespace);
  }
}
