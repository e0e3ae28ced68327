package io.clustersecret.controller.queue;

import io.clustersecret.common.kube.ApiFailure;

/** Brings one key to its desired state. It blocks on nothing but its own requests. */
public interface Reconciler<K> {
  void reconcile(Job<K> job) throws ApiFailure, NotYet;
}
