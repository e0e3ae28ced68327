/** Which stages of a revision are open, as a pure function of what is stored and the time. */
@NullMarked
package io.clustersecret.common.stage;

import org.jspecify.annotations.NullMarked;
