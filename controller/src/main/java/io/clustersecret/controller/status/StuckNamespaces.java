package io.clustersecret.controller.status;

import io.clustersecret.common.model.Marks;
import io.clustersecret.common.model.NamespaceView;
import io.clustersecret.controller.finalizer.NamespaceFinalizers;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Reports the namespaces from which we cannot remove our finalizer, by Event and by metric. */
public final class StuckNamespaces implements NamespaceFinalizers.Listener {
  private final Notices notices;
  private final Set<String> terminating = ConcurrentHashMap.newKeySet();

  public StuckNamespaces(Notices notices) {
    this.notices = notices;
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
    notices.post(
        key(namespace.name()),
        new Notice(Notice.Subject.of(namespace), true, "FinalizerStuck", message),
        false);
  }

  @Override
  public void clearFailure(String namespace) {
    terminating.remove(namespace);
    notices.withdraw(key(namespace));
  }

  private static Notices.Key key(String namespace) {
    return new Notices.Key(Notices.Topic.FINALIZER, "", namespace);
  }
}
