package io.clustersecret.common.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The checks under {@code safeguards}, which stop a mistake before it reaches the copies.
 *
 * @param requiredKeys those that the copies must hold, with a value that is not empty
 */
public record Safeguards(
    @Nullable Limit revocationLimit, List<String> requiredKeys, boolean validCertificate) {
  public static final Safeguards NONE = new Safeguards(null, List.of(), false);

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
