/** Explains why one namespace has a copy, or has none. */
@NullMarked
package io.clustersecret.cli.why;

import org.jspecify.annotations.NullMarked;
