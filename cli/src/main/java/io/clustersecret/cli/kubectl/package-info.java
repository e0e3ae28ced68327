/** kubectl's conventions: its flags, its kubeconfig, and how it prints. */
@NullMarked
package io.clustersecret.cli.kubectl;

import org.jspecify.annotations.NullMarked;
