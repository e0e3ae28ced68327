/** A blocking HTTP client, and fabric8 on top of it. */
@NullMarked
package io.clustersecret.common.http;

import org.jspecify.annotations.NullMarked;
