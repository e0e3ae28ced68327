package io.clustersecret.e2e.harness;

import io.clustersecret.certs.CertificateAuthority;
import io.clustersecret.certs.Pem;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The keys of a {@link PaddingServer}, and the kubeconfig that trusts them. */
public final class PaddingCluster {
  private static final String NAME = "hub.example";

  private final CertificateAuthority authority =
      CertificateAuthority.create("hub", Instant.now(), Duration.ofDays(1));
  private int otherAuthorities;

  /** As PKCS#12, with an empty password. */
  public byte[] keyStore() throws IOException, GeneralSecurityException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    authority
        .issue(List.of(NAME), Instant.now(), Duration.ofHours(1))
        .keyStore(new char[0])
        .store(bytes, new char[0]);
    return bytes.toByteArray();
  }

  public String kubeconfig(String hostAndPort) {
    return kubeconfig(hostAndPort, "any", Pem.of(authority.certificate()));
  }

  /** With the longest token, and filled up with authorities that no other kubeconfig has. */
  public String largestKubeconfig(String hostAndPort) throws GeneralSecurityException {
    StringBuilder authorities = new StringBuilder(Pem.of(authority.certificate()));
    byte[] encoded = authority.certificate().getEncoded();
    CertificateFactory factory = CertificateFactory.getInstance("X.509");
    while (authorities.length() < 173_000) {
      // Nothing checks a root's signature, and changing it is far quicker than signing.
      ByteBuffer.wrap(encoded).putInt(encoded.length - Integer.BYTES, otherAuthorities++);
      authorities.append(
          Pem.of((X509Certificate) factory.generateCertificate(new ByteArrayInputStream(encoded))));
    }
    return kubeconfig(hostAndPort, "x".repeat(16 * 1024), authorities.toString());
  }

  private static String kubeconfig(String hostAndPort, String token, String authorities) {
    return """
        contexts: [{name: hub, context: {cluster: hub, user: hub}}]
        clusters: [{name: hub, cluster: {server: "https://%s", tls-server-name: %s, certificate-authority-data: %s}}]
        users: [{name: hub, user: {token: %s}}]
        """
        .formatted(hostAndPort, NAME, ClusterAccess.base64(authorities), token);
  }
}
