package io.clustersecret.certs;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Named text entries that all replicas share. A version check lets only one of two concurrent
 * writes succeed.
 */
public interface CertificateStore {
  /**
   * What is stored; empty if the store does not exist. If a watch has stalled, the result may be
   * about a minute old, but it is never older than the last {@link #write}.
   */
  Optional<Stored> read() throws IOException;

  /**
   * Replaces all entries.
   *
   * @param expectedVersion the version that was read, or null to create the store
   * @return false if the store has since been written, created or deleted by another
   */
  boolean write(Map<String, String> entries, @Nullable String expectedVersion) throws IOException;

  record Stored(Map<String, String> entries, String version) {
    public Stored {
      entries = Map.copyOf(entries);
    }

    @Override
    public String toString() {
      return entries.keySet().stream().sorted().toList() + " at version " + version;
    }
  }
}
