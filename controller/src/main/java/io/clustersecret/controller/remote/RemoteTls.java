package io.clustersecret.controller.remote;

import io.clustersecret.certs.Pem;
import io.clustersecret.certs.ServingCertificate;
import io.clustersecret.common.registration.Registration;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyManagementException;
import java.security.KeyStore;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLContextSpi;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLServerSocketFactory;
import javax.net.ssl.SSLSessionContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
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
    return registration.serverName() == null
        ? context
        : new SSLContext(
            new Renaming(context, registration.serverName()),
            context.getProvider(),
            context.getProtocol()) {};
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

  /**
   * The JDK's HTTP client has no setting for the server's name. It checks the certificate against
   * the name that its engine was made for, so this puts the name there.
   */
  private static final class Renaming extends SSLContextSpi {
    private final SSLContext context;
    private final String serverName;

    Renaming(SSLContext context, String serverName) {
      this.context = context;
      this.serverName = serverName;
    }

    @Override
    protected SSLEngine engineCreateSSLEngine(String host, int port) {
      return context.createSSLEngine(serverName, port);
    }

    @Override
    protected SSLEngine engineCreateSSLEngine() {
      return context.createSSLEngine(serverName, -1);
    }

    @Override
    protected void engineInit(KeyManager[] keys, TrustManager[] trust, SecureRandom random)
        throws KeyManagementException {
      context.init(keys, trust, random);
    }

    @Override
    protected SSLSocketFactory engineGetSocketFactory() {
      return context.getSocketFactory();
    }

    @Override
    protected SSLServerSocketFactory engineGetServerSocketFactory() {
      return context.getServerSocketFactory();
    }

    @Override
    protected SSLSessionContext engineGetServerSessionContext() {
      return context.getServerSessionContext();
    }

    @Override
    protected SSLSessionContext engineGetClientSessionContext() {
      return context.getClientSessionContext();
    }
  }
}
