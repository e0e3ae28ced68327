package io.clustersecret.controller.finalizer;

import io.clustersecret.common.kube.Api;
import io.clustersecret.common.kube.ApiFailure;
import io.clustersecret.common.kube.Backoff;
import io.clustersecret.common.kube.Paths;
import io.clustersecret.common.kube.Request;
import io.clustersecret.common.model.NamespaceView;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Removes our finalizer from every namespace. A running controller would put it back. */
public final class Release {
  private static final int PAGE = 500;
  static final int MOST_PASSES = 8;

  private final Api api;
  private final Backoff backoff;

  public Release(Api api) {
    this(api, Backoff.WRITES);
  }

  Release(Api api, Backoff backoff) {
    this.api = api;
    this.backoff = backoff;
  }

  /** Returns how many namespaces were released, once a fresh list shows none with the finalizer. */
  public int run() throws IOException, InterruptedException {
    Set<String> released = new HashSet<>();
    String trouble = "something keeps putting it back; stop the controller first";
    List<NamespaceView> holding = holding();
    for (int pass = 1; !holding.isEmpty(); pass++) {
      if (pass > MOST_PASSES) {
        throw new IOException("some namespaces still have the finalizer: " + trouble);
      }
      Duration retryAfter = Duration.ZERO;
      // One namespace that refuses must not keep the others waiting.
      for (NamespaceView namespace : holding) {
        try {
          api.send(NamespaceFinalizers.request(namespace, false));
          released.add(namespace.name());
        } catch (ApiFailure e) {
          retryAfter = e.retryAfter();
          trouble = e.isExpected() ? trouble : namespace.name() + ": " + e.getMessage();
        }
      }
      Thread.sleep(backoff.after(pass, retryAfter).toMillis());
      holding = holding();
    }
    return released.size();
  }

  private List<NamespaceView> holding() throws ApiFailure {
    List<NamespaceView> holding = new ArrayList<>();
    api.list(
        Request.get(Paths.NAMESPACES).metadataList(),
        PAGE,
        json -> NamespaceView.of(Api.TREE.read(json)),
        namespace -> {
          if (namespace.hasFinalizer()) {
            holding.add(namespace);
          }
        });
    return holding;
  }
}
