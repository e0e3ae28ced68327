/** The order of a CA's rollover: what a bundle retains, and when a new certificate may go out. */
@NullMarked
package io.clustersecret.controller.trust;

import org.jspecify.annotations.NullMarked;
