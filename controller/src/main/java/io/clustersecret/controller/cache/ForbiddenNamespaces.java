package io.clustersecret.controller.cache;

import io.clustersecret.common.kube.Informer;
import io.clustersecret.common.model.Explanation;
import io.clustersecret.common.model.ReadyReason;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * The namespaces of a confined controller in which the API server refuses a watch that the copies
 * need.
 */
public final class ForbiddenNamespaces {
  public static final Explanation FAILURE =
      new Explanation(
          ReadyReason.WriteFailed,
          "the controller has no rights in this namespace; run helm upgrade to make its Role again, or take it out of the chart's namespaces",
          true);

  private final Map<String, Set<String>> resourcesByNamespace = new ConcurrentHashMap<>();
  private final Consumer<Change> listener;

  ForbiddenNamespaces(Consumer<Change> listener) {
    this.listener = listener;
  }

  /**
   * Whether a watch of this namespace is refused, so that what is cached of it may be out of date.
   */
  public boolean contains(String namespace) {
    return resourcesByNamespace.containsKey(namespace);
  }

  /**
   * Follows the informer of one resource in one namespace. A refusal lasts until its watch works.
   */
  public Informer.Health of(String namespace, String resource) {
    return failure -> {
      if ((failure == null || failure.isLackOfRights())
          && set(namespace, resource, failure != null)) {
        listener.accept(new Change.OfRights(namespace));
      }
    };
  }

  /** Returns whether this call changed the answer of {@link #contains}. */
  private synchronized boolean set(String namespace, String resource, boolean refused) {
    boolean before = contains(namespace);
    if (refused) {
      resourcesByNamespace.computeIfAbsent(namespace, unused -> new HashSet<>()).add(resource);
    } else {
      resourcesByNamespace.computeIfPresent(
          namespace,
          (unused, resources) ->
              resources.remove(resource) && resources.isEmpty() ? null : resources);
    }
    return before != contains(namespace);
  }
}
