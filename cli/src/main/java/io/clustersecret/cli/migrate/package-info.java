/** Translates other replicators' annotations and Kyverno's rules into ClusterSecrets. */
@NullMarked
package io.clustersecret.cli.migrate;

import org.jspecify.annotations.NullMarked;
