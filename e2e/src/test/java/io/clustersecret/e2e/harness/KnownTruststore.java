package io.clustersecret.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.clustersecret.e2e.sandbox.Disk;
import io.clustersecret.e2e.sandbox.Project;
import io.fabric8.kubernetes.api.model.Secret;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HexFormat;

/**
 * A truststore whose bytes are pinned: if they changed, an upgrade would rotate every such copy.
 */
public final class KnownTruststore {
  private static final String SHA_256 =
      "12679e7241f421b24c3c9ae87ecd3d1f652ba9284ed93e03696b46141e60aa13";
  private static final Path CERTIFICATES =
      Project.root().resolve("common/src/test/resources/io/clustersecret/common/computed");

  private KnownTruststore() {}

  public static String pem(String name) {
    return Disk.read(CERTIFICATES.resolve(name + ".pem"));
  }

  /** The fields of a ClusterSecret that makes it from this PEM, under the key {@code store}. */
  public static String fields(String pem) {
    return "data: {ca.crt: "
        + ClusterAccess.base64(pem)
        + "}\ncomputed: {store: {truststore: {from: [ca.crt]}}}\ntarget: {kind: ConfigMap, keys: [store]}\n";
  }

  public static void assertIsHeldBy(Secret copy) throws NoSuchAlgorithmException {
    byte[] store = Base64.getDecoder().decode(copy.getData().get("store"));
    assertThat(HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(store)))
        .isEqualTo(SHA_256);
  }
}
