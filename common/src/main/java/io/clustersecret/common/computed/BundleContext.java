package io.clustersecret.common.computed;

import io.clustersecret.common.pki.Certificate;
import java.time.Instant;
import java.util.Map;
import java.util.Set;

/**
 * What a bundle depends on beside its inputs.
 *
 * @param retained for each computed key, the certificates that it holds even if its inputs lack
 *     them
 */
public record BundleContext(Instant now, Map<String, Set<Certificate>> retained) {
  /** Nothing is retained, and nothing has expired. */
  public static final BundleContext NONE = new BundleContext(Instant.MIN, Map.of());
}
