package io.clustersecret.common.copy;

import io.clustersecret.common.model.Interner;
import io.clustersecret.common.model.SecretData;

/** What a Secret holds, small enough to keep for every copy. */
public record Content(String type, boolean immutable, String digest) {
  public static Content of(String type, boolean immutable, SecretData data) {
    Digest digest = new Digest();
    data.forEach(digest::add);
    return of(type, immutable, digest);
  }

  public static Content of(String type, boolean immutable, Digest data) {
    return Interner.intern(new Content(type, immutable, data.result()));
  }

  /** Whether there is no key at all. */
  public boolean isEmpty() {
    return digest.equals(Digest.OF_NOTHING);
  }

  @Override
  public String toString() {
    return "Content[" + type + "]";
  }
}
