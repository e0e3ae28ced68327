/** Follows and steers a rollout. */
@NullMarked
package io.clustersecret.cli.rollout;

import org.jspecify.annotations.NullMarked;
