package io.clustersecret.common.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;

/**
 * A digest of named values, whatever their order. It holds none of them, however many there are.
 *
 * <p>Each entry is hashed with a key that only this process knows, and the hashes are combined by
 * XOR. Without the key, nobody can guess a value from a digest or make two sets that collide.
 */
public final class Digest {

  private static final byte[] KEY = new byte[32];

  static {
    new SecureRandom().nextBytes(KEY);
  }

  private final MessageDigest entry;
  private final byte[] sum = new byte[32];

  public Digest() {
    try {
      entry = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Of an object's labels and annotations. */
  public static String ofMetadata(Map<String, String> labels, Map<String, String> annotations) {
    Digest digest = new Digest();
    labels.forEach((key, value) -> digest.add("label " + key, value.getBytes(UTF_8)));
    annotations.forEach((key, value) -> digest.add("annotation " + key, value.getBytes(UTF_8)));
    return digest.result();
  }

  /** No two entries may have one name. */
  public void add(String name, byte[] value) {
    begin(name);
    entry.update(value);
    end();
  }

  /** As {@link #add}, for a value that is written piece by piece. Closing the stream adds it. */
  public OutputStream open(String name) {
    begin(name);
    return new DigestOutputStream(OutputStream.nullOutputStream(), entry) {
      @Override
      public void close() {
        end();
      }
    };
  }

  public String result() {
    return HexFormat.of().formatHex(sum);
  }

  private void begin(String name) {
    entry.update(KEY);
    entry.update((name.length() + ":" + name).getBytes(UTF_8));
  }

  private void end() {
    byte[] hash = entry.digest();
    for (int i = 0; i < sum.length; i++) {
      sum[i] ^= hash[i];
    }
  }
}
