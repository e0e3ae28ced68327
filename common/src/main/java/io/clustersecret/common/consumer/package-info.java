/** The workloads that use a copy, and whether their Pods may hold older data. No I/O. */
@NullMarked
package io.clustersecret.common.consumer;

import org.jspecify.annotations.NullMarked;
