/** Backs off from other programs that keep undoing our writes. */
@NullMarked
package io.clustersecret.controller.rival;

import org.jspecify.annotations.NullMarked;
