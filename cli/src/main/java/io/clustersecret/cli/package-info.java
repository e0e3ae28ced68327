/** The kubectl plugin: its entry point and shell completion. */
@NullMarked
package io.clustersecret.cli;

import org.jspecify.annotations.NullMarked;
