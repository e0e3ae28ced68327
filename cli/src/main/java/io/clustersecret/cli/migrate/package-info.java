/** Translates other replicators' annotations into ClusterSecrets. */
@NullMarked
package io.clustersecret.cli.migrate;

import org.jspecify.annotations.NullMarked;
