/**
 * What is wanted in a namespace and why, and what to do about the Secret that is there. All of it
 * is pure, so the controller and the webhook cannot disagree.
 */
@NullMarked
package io.clustersecret.common.desire;

import org.jspecify.annotations.NullMarked;
