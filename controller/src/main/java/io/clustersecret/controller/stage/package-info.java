/** Stores the revisions of ClusterSecrets that have stages, and moves them on. */
@NullMarked
package io.clustersecret.controller.stage;

import org.jspecify.annotations.NullMarked;
