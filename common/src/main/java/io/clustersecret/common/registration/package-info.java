/** The Secrets that register another cluster, and what may be read from their kubeconfigs. */
@NullMarked
package io.clustersecret.common.registration;

import org.jspecify.annotations.NullMarked;
