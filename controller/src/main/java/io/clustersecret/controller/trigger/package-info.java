/** Which keys a change in the cluster can affect. */
@NullMarked
package io.clustersecret.controller.trigger;

import org.jspecify.annotations.NullMarked;
