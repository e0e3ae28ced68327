/**
 * The rollout loop: stages and restarts. Start at {@link
 * io.clustersecret.controller.rollout.RolloutLoop}.
 */
@NullMarked
package io.clustersecret.controller.rollout;

import org.jspecify.annotations.NullMarked;
