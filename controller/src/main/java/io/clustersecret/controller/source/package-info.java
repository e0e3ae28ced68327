/** Reads a ClusterSecret's values from its manifest and its sources, within a budget of memory. */
@NullMarked
package io.clustersecret.controller.source;

import org.jspecify.annotations.NullMarked;
