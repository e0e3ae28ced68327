/** What the workers found and did in each namespace. They write it, and status only reads it. */
@NullMarked
package io.clustersecret.controller.outcome;

import org.jspecify.annotations.NullMarked;
