/** The parts of a term that its reconcilers share. */
@NullMarked
package io.clustersecret.controller.pipeline;

import org.jspecify.annotations.NullMarked;
