package io.clustersecret.common.rules;

import io.clustersecret.common.model.SecretData;
import java.util.Collection;

/**
 * Counts what one ClusterSecret's sources hold together. All of it is in memory at once, and
 * Kubernetes limits a Secret's bytes but not its keys.
 */
public final class SourcesSize {
  private static final int MOST_KEYS = 50_000;
  private static final int MOST_MEBIBYTES = 32;

  public static final Problem TOO_LARGE =
      new Problem(
          "sources",
          "together they have more than "
              + MOST_KEYS
              + " keys or "
              + MOST_MEBIBYTES
              + " MiB, including the keys that are not taken; use fewer or smaller sources");

  private long keys;
  private long bytes;

  public static boolean isTooLarge(Collection<SecretData> sources) {
    SourcesSize size = new SourcesSize();
    sources.forEach(source -> source.forEach((key, value) -> size.add(value)));
    return size.isTooLarge();
  }

  public boolean isTooLarge() {
    return keys > MOST_KEYS || bytes > (long) MOST_MEBIBYTES * SecretRules.MAX_BYTES;
  }

  /** Counts one key with this value. */
  public void add(byte[] value) {
    keys++;
    bytes += value.length;
  }
}
