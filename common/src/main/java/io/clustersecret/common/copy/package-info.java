/** What we remember of a Secret: its marks, its version and a digest, never its values. */
@NullMarked
package io.clustersecret.common.copy;

import org.jspecify.annotations.NullMarked;
