package io.clustersecret.common.time;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that happens once. Unlike a CompletableFuture, it runs its listeners in the order in
 * which they were added, so waiting work keeps its order.
 */
public final class Signal {
  private @Nullable List<Runnable> listeners = new ArrayList<>();

  /** Runs the listener when the signal fires, or at once if it has. */
  public void onFire(Runnable listener) {
    synchronized (this) {
      if (listeners != null) {
        listeners.add(listener);
        return;
      }
    }
    listener.run();
  }

  public void fire() {
    List<Runnable> told;
    synchronized (this) {
      told = listeners;
      listeners = null;
    }
    if (told != null) {
      told.forEach(Runnable::run);
    }
  }
}
