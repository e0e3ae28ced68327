package io.clustersecret.e2e.harness;

import io.clustersecret.certs.CertificateAuthority;
import io.clustersecret.certs.Pem;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The keys of a {@link PaddingServer}, and the kubeconfig that trusts them. */
public final class PaddingCluster {
  private static final String NAME = "hub.example";

  private final CertificateAuthority authority =
      CertificateAuthority.create("hub", Instant.now(), Duration.ofDays(1));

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
    return """
        contexts: [{name: hub, context: {cluster: hub, user: hub}}]
        clusters: [{name: hub, cluster: {server: "https://%s", tls-server-name: %s, certificate-authority-data: %s}}]
        users: [{name: hub, user: {token: any}}]
        """
        .formatted(hostAndPort, NAME, ClusterAccess.base64(Pem.of(authority.certificate())));
  }
}
