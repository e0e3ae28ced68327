/** How a process orders, times and awaits its own work. */
@NullMarked
package io.clustersecret.common.time;

import org.jspecify.annotations.NullMarked;
