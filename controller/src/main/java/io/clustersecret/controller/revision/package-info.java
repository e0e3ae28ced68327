/** Stores the data of revisions as Secrets in our own namespace. It knows nothing of stages. */
@NullMarked
package io.clustersecret.controller.revision;

import org.jspecify.annotations.NullMarked;
