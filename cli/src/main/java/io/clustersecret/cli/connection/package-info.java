/** Reaches the cluster through kubectl, so that a kubeconfig means what it means to kubectl. */
@NullMarked
package io.clustersecret.cli.connection;

import org.jspecify.annotations.NullMarked;
