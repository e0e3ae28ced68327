package io.clustersecret.webhook.spec;

import io.clustersecret.common.kube.ApiFailure;
import java.util.Collection;
import java.util.Collections;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;

/**
 * Asks one question of many namespaces, a few at a time, so that a long list fits a review's time.
 */
final class EachNamespace {
  private static final int AT_ONCE = 8;

  interface Question {
    boolean holdsIn(String namespace) throws ApiFailure;
  }

  private final ExecutorService threads;

  EachNamespace(ExecutorService threads) {
    this.threads = threads;
  }

  /** Stops asking at the first no. */
  boolean all(Collection<String> namespaces, Question question)
      throws ApiFailure, InterruptedException {
    Queue<String> left = new ConcurrentLinkedQueue<>(namespaces);
    Callable<Boolean> asker =
        () -> {
          for (String namespace = left.poll(); namespace != null; namespace = left.poll()) {
            if (!question.holdsIn(namespace)) {
              left.clear();
              return false;
            }
          }
          return true;
        };
    boolean all = true;
    try {
      for (Future<Boolean> answer :
          threads.invokeAll(Collections.nCopies(Math.min(AT_ONCE, left.size()), asker))) {
        all &= answer.get();
      }
    } catch (ExecutionException e) {
      if (e.getCause() instanceof ApiFailure failure) {
        throw failure;
      }
      throw new IllegalStateException(e.getCause());
    }
    return all;
  }
}
