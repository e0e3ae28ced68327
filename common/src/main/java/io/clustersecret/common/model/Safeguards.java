package io.clustersecret.common.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The checks under {@code safeguards}, which stop a mistake before it reaches the copies.
 *
 * @param requiredKeys those that the copies must hold, with a value that is not blank
 * @param allowEmpty the keys that may lose their value; "*" stands for all
 * @param trustedBy the ClusterSecret whose bundle must trust a new {@code tls.crt}
 */
public record Safeguards(
    @Nullable Limit revocationLimit,
    List<String> requiredKeys,
    ValidCertificate validCertificate,
    List<String> allowEmpty,
    @Nullable String trustedBy) {
  public static final Safeguards DEFAULT =
      new Safeguards(null, List.of(), ValidCertificate.ONCE_VALID, List.of(), null);

  /** What {@code validCertificate} demands when it is true, absent and false. */
  public enum ValidCertificate {
    ALWAYS,
    ONCE_VALID,
    NEVER
  }

  public boolean allowsEmpty(String key) {
    return allowEmpty.contains("*") || allowEmpty.contains(key);
  }

  /** A count of copies, or a share of them. */
  public record Limit(int amount, boolean percent) {
    /** How many of this number of copies one edit may revoke. A share is rounded down. */
    public long of(int copies) {
      return percent ? (long) copies * amount / 100 : amount;
    }

    @Override
    public String toString() {
      return amount + (percent ? "%" : "");
    }
  }
}
