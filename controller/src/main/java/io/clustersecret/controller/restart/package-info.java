/** Finds the workloads that hold older data than their copy, and restarts them in turns. */
@NullMarked
package io.clustersecret.controller.restart;

import org.jspecify.annotations.NullMarked;
