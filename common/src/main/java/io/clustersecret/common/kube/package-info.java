/**
 * Requests and watches on fabric8's HTTP client, with no hidden retry and no read before a write.
 */
@NullMarked
package io.clustersecret.common.kube;

import org.jspecify.annotations.NullMarked;
