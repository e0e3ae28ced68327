/** Values that are worked out from other values. The same input always gives the same bytes. */
@NullMarked
package io.clustersecret.common.computed;

import org.jspecify.annotations.NullMarked;
