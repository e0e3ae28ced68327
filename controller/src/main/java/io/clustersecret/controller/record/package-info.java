/** Each ClusterSecret's record: what must outlast a leader, where tenants cannot write it. */
@NullMarked
package io.clustersecret.controller.record;

import org.jspecify.annotations.NullMarked;
