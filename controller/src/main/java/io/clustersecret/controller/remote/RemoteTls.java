package io.clustersecret.controller.remote;

import io.clustersecret.certs.Pem;
import io.clustersecret.certs.ServingCertificate;
import io.clustersecret.common.registration.Registration;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Makes the TLS settings of a registration. */
final class RemoteTls {
  private RemoteTls() {}

  /** The exception's message names the kubeconfig's field, and quotes nothing. */
  static SSLContext of(Registration registration) throws GeneralSecurityException {
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(registration.authorities() == null ? null : roots(registration.authorities()));
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(
        registration.client() == null ? new KeyManager[0] : keys(registration.client()),
        trust.getTrustManagers(),
        null);
    return context;
  }

  private static KeyStore roots(String pem) throws GeneralSecurityException {
    KeyStore roots = KeyStore.getInstance("JKS");
    try {
      roots.load(null, null);
      for (X509Certificate root : Pem.certificates(pem)) {
        roots.setCertificateEntry("ca-" + roots.size(), root);
      }
    } catch (IOException | GeneralSecurityException e) {
      throw new GeneralSecurityException("in certificate-authority-data, " + e.getMessage());
    }
    return roots;
  }

  private static KeyManager[] keys(Registration.ClientCertificate client)
      throws GeneralSecurityException {
    char[] password = "unused".toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
    try {
      keys.init(
          new ServingCertificate(Pem.privateKey(client.key()), Pem.certificates(client.chain()))
              .keyStore(password),
          password);
    } catch (GeneralSecurityException e) {
      throw new GeneralSecurityException(
          "in client-certificate-data or client-key-data, " + e.getMessage());
    }
    return keys.getKeyManagers();
  }
}
