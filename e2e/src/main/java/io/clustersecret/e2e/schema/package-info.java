/** The ClusterSecret's JSON Schema, and the CRD that is generated from it. */
@NullMarked
package io.clustersecret.e2e.schema;

import org.jspecify.annotations.NullMarked;
