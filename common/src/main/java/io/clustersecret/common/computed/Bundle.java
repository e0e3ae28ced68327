package io.clustersecret.common.computed;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.clustersecret.common.pki.Certificate;
import io.clustersecret.common.pki.UnreadableException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The certificates of some keys, each once and in a fixed order: a {@code bundle} or a {@code
 * truststore}.
 *
 * @param retain how long a certificate stays after it has left the inputs; null if the field is
 *     absent
 */
public record Bundle(
    Format format, List<KeyUse> uses, @Nullable Duration retain, boolean dropExpired)
    implements Computed {
  private static final Base64.Encoder LINES = Base64.getMimeEncoder(64, new byte[] {'\n'});

  public enum Format {
    PEM,
    PKCS12
  }

  @Override
  public List<Template> templates() {
    return List.of();
  }

  @Override
  public Bundle without(Set<String> keys) {
    List<KeyUse> rest = uses.stream().filter(use -> !keys.contains(use.key())).toList();
    return rest.isEmpty() ? this : new Bundle(format, rest, retain, dropExpired);
  }

  @Override
  public byte[] compute(Workspace workspace) throws ComputeException {
    Set<Certificate> all = inputs(workspace);
    all.addAll(workspace.retained());
    if (all.isEmpty()) {
      throw ComputeException.ofInput(
          uses.get(0).field(),
          "every certificate has expired, and dropExpired would leave none; give a valid one");
    }
    // Sorted by fingerprint, so that the order of the input changes nothing.
    SortedMap<String, byte[]> sorted = new TreeMap<>();
    all.stream().map(Certificate::der).forEach(der -> sorted.put(fingerprint(der), der));
    return format == Format.PEM ? pem(sorted) : Truststore.encode(sorted);
  }

  /** The certificates that its keys give it, without any that {@code dropExpired} leaves out. */
  public Set<Certificate> inputs(Workspace workspace) throws ComputeException {
    Set<Certificate> certificates = new HashSet<>();
    long size = 0;
    for (KeyUse use : uses) {
      try {
        List<byte[]> found = Certificate.extractLeniently(workspace.read(use));
        for (int i = 0; i < found.size(); i++) {
          byte[] der = found.get(i);
          if (certificates.add(
              format == Format.PEM
                  ? Certificate.parseAsGo(der, i + 1)
                  : Truststore.parseAsJava(der, i + 1))) {
            size += der.length;
            Workspace.requireRoom(use.field(), size);
          }
        }
      } catch (UnreadableException e) {
        throw ComputeException.ofInput(use, e.getMessage());
      }
    }
    if (certificates.isEmpty()) {
      throw new ComputeException(uses.get(0).field(), "none of these keys holds a certificate");
    }
    certificates.removeIf(each -> !admits(each, workspace.now()));
    return certificates;
  }

  public boolean admits(Certificate certificate, Instant now) {
    return !dropExpired || now.isBefore(certificate.end());
  }

  /** The certificates in a value that it has made. None if the value is anything else. */
  public List<Certificate> contentsOf(byte[] value) {
    try {
      return format == Format.PEM ? Certificate.readLeniently(value) : Truststore.decode(value);
    } catch (UnreadableException e) {
      return List.of();
    }
  }

  private static byte[] pem(SortedMap<String, byte[]> certificates) {
    StringBuilder text = new StringBuilder();
    for (byte[] der : certificates.values()) {
      text.append("-----BEGIN CERTIFICATE-----\n")
          .append(LINES.encodeToString(der))
          .append("\n-----END CERTIFICATE-----\n");
    }
    return text.toString().getBytes(US_ASCII);
  }

  private static String fingerprint(byte[] der) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(der));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
