/** Sources in other clusters: their connections, their watches, and turns at reading them. */
@NullMarked
package io.clustersecret.controller.remote;

import org.jspecify.annotations.NullMarked;
