/** Checks manifests against admission's rules, with no cluster. */
@NullMarked
package io.clustersecret.cli.check;

import org.jspecify.annotations.NullMarked;
