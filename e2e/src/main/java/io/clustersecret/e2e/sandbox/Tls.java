package io.clustersecret.e2e.sandbox;

import io.clustersecret.certs.Pem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** TLS for those who talk to a sandbox's servers, or stand in for one. */
public final class Tls {
  private Tls() {}

  /** Trusts the CAs in this PEM text and no others, and presents these keys, if any. */
  public static SSLContext trusting(String pem, KeyManager... keys)
      throws GeneralSecurityException {
    KeyStore roots = KeyStore.getInstance("JKS");
    try {
      roots.load(null, null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    for (X509Certificate root : Pem.certificates(pem)) {
      roots.setCertificateEntry("ca-" + roots.size(), root);
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(roots);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys, trust.getTrustManagers(), null);
    return context;
  }
}
