package io.clustersecret.certs;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;

/** A private key, and its certificate followed by any issuers that are to be sent with it. */
public record ServingCertificate(PrivateKey key, List<X509Certificate> chain) {
  public ServingCertificate {
    chain = List.copyOf(chain);
    if (chain.isEmpty()) {
      throw new IllegalArgumentException("the chain holds no certificate");
    }
  }

  /** The earliest expiry in the chain. */
  public Instant notAfter() {
    return chain.stream().map(Certificates::notAfter).min(Instant::compareTo).orElseThrow();
  }

  /** A key store with this one entry, for use in memory only. */
  public KeyStore keyStore(char[] password) {
    try {
      // PKCS12 would spend 10,000 rounds of key derivation on a store that is never written.
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      store.setKeyEntry("serving", key, password, chain.toArray(X509Certificate[]::new));
      return store;
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException("cannot build a key store for " + this, e);
    }
  }

  X509Certificate leaf() {
    return chain.get(0);
  }

  @Override
  public String toString() {
    return "certificate " + leaf().getSerialNumber().toString(16) + ", valid until " + notAfter();
  }
}
