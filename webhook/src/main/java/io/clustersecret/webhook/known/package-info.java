/** What the webhook remembers of the stored ClusterSecrets. */
@NullMarked
package io.clustersecret.webhook.known;

import org.jspecify.annotations.NullMarked;
